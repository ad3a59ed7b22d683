#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "tests/support/harness/process.h"

namespace baton::bench {

inline constexpr int could_not_start = 127;

std::string program_beside_this(std::string_view name);

// Returns once `is_ready`. Throws Missing, saying `if_missing`, if the server's program could not be
// started, and an error with its output if it ends first.
void await_ready(const test::Process& server, const std::function<bool()>& is_ready,
                 const std::string& if_missing);

// await_ready(), for a server that is ready when it listens on this port of loopback.
void await_listening(const test::Process& server, std::uint16_t port, const std::string& if_missing);

// A blocking connection to loopback that sends at once.
test::Fd dial(std::uint16_t port);
void send_at_once(const test::Fd& socket);

}  // namespace baton::bench

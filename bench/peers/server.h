#pragma once

#include <cstdint>
#include <string>

#include "tests/support/harness/process.h"

namespace baton::bench {

// Returns once `server` listens on this port of loopback. Throws Missing, saying `if_missing`, if its
// program could not be started, and an error with its output if it ends first.
void await_listening(const test::Process& server, std::uint16_t port, const std::string& if_missing);

}  // namespace baton::bench

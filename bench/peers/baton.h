#pragma once

#include "bench/peers/peers.h"
#include "tests/support/harness/ports.h"
#include "tests/support/harness/process.h"

namespace baton::bench {

// Runs the batond beside this program, and returns once it listens on the first of `ports`.
std::unique_ptr<test::Process> start_batond(const test::PortBlock& ports, std::vector<std::string> arguments);

std::unique_ptr<Connection> connect_to_baton(const std::vector<std::string>& brokers);

}  // namespace baton::bench

#pragma once

#include <baton/options.h>

#include "bench/peers/peers.h"
#include "tests/support/harness/ports.h"
#include "tests/support/harness/process.h"

namespace baton::bench {

// Runs the batond beside this program, and returns once it listens on the first of `ports`.
std::unique_ptr<test::Process> start_batond(const test::PortBlock& ports, std::vector<std::string> arguments);

enum class Release { unconfirmed, confirmed };  // Dropping the Lock, or calling release().
enum class Transport { tcp, ipc, curve };

struct BatonVariant {
  Release release = Release::unconfirmed;
  Transport transport = Transport::tcp;
};

std::unique_ptr<Service> start_baton(const BatonVariant& variant);

// For brokers that are already running, with the keys that BATON_KEY and BATON_BROKER_KEY name. Throws if
// they do not answer.
std::unique_ptr<Service> use_baton_at(const std::vector<std::string>& brokers, Release release);

std::unique_ptr<Connection> connect_to_baton(const ClientOptions& options, Release release);
std::vector<std::string> python_arguments_for(const ClientOptions& options);
std::string comma_list(const std::vector<std::string>& items);

}  // namespace baton::bench

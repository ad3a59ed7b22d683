#include "tests/support/broker.h"

#include <csignal>
#include <iostream>
#include <stdexcept>
#include <utility>

#include "tests/support/catch.h"

namespace baton::test {

using namespace std::chrono_literals;

Broker::Broker(BrokerOptions options) : options_(std::move(options)) {
  if (options_.listen.empty()) options_.listen = ports_.address();
  if (options_.start) start();
}

Broker::~Broker() {
  if (process_) {
    try {
      const int broker_exit_code = stop();
      CHECK(broker_exit_code == 0);
    } catch (const std::exception& error) {
      FAIL_CHECK(error.what());
    }
  }
  // ctest shows this only for a test that fails.
  std::cout << "--- log of batond at " << address() << "\n" << log();
}

void Broker::start() {
  if (process_) throw std::logic_error("batond is already running");
  process_.emplace(command(), ProcessOptions{.env = options_.env});
  const auto answers = [&] {
    return client({.connect_timeout = 250ms}).status().at(0).role == Role::primary;
  };
  // Its log says that it listens sooner than a refused client would try again.
  (void)eventually([&] { return !process_->running() || !process_->err().empty(); }, 200ms);
  if (!eventually([&] { return !process_->running() || answers(); }) || !process_->running()) {
    throw std::runtime_error("batond did not start:\n" + log());
  }
}

void Broker::kill() {
  if (end_with(SIGKILL) != 128 + SIGKILL) throw std::runtime_error("batond had already ended:\n" + log());
}

int Broker::stop() { return end_with(SIGTERM); }

void Broker::restart() {
  kill();
  start();
}

int Broker::end_with(int signal) {
  observer_.reset();
  const int code = process().end_with(signal);
  earlier_logs_ = log();
  process_.reset();
  return code;
}

std::vector<std::string> Broker::command() const {
  std::vector<std::string> argv = {program("batond"), "--listen", address(), "--data", data()};
  argv.insert(argv.end(), options_.args.begin(), options_.args.end());
  return argv;
}

std::string Broker::log() const { return earlier_logs_ + (process_ ? process_->err() : ""); }

Process& Broker::process() {
  if (!process_) throw std::logic_error("batond is not running");
  return *process_;
}

Client Broker::client(ClientOptions options) const {
  options.brokers = {address()};
  return Client(std::move(options));
}

BrokerStatus Broker::status() const { return client().status().at(0); }

LockInfo Broker::inspect(const std::string& name) const {
  if (!observer_) observer_ = client({.connect_timeout = patience, .label = "observer"});
  return observer_->inspect(name);
}

void Broker::await_holders(const std::string& name, std::size_t count) const {
  await(std::to_string(count) + " holders of " + name, [&] { return inspect(name).holders.size() == count; });
}

void Broker::await_waiters(const std::string& name, std::size_t count) const {
  await(std::to_string(count) + " waiters for " + name,
        [&] { return inspect(name).waiters.size() == count; });
}

}  // namespace baton::test

#pragma once

#include "tests/support/group.h"

namespace baton::test {

// A real `baton relay`, which has an administrator's key if its group has keys.
class Relay final : public Daemon {
 public:
  explicit Relay(const Group& group, std::vector<std::string> more_flags = {}, bool ipc = false)
      : Daemon({.name = "relay", .ipc = ipc}), flags(std::move(more_flags)), brokers_(group.addresses()) {
    const ClientOptions keyed = group.with_keys({});
    if (!keyed.key.empty()) env = {{"BATON_KEY", keyed.key}, {"BATON_BROKER_KEY", keyed.broker_keys.front()}};
    start();
  }

  [[nodiscard]] std::vector<std::string> command() const override {
    std::vector<std::string> argv{program("baton"), "--broker", brokers_, "relay", "--listen", address()};
    argv.insert(argv.end(), flags.begin(), flags.end());
    return argv;
  }

  // A new client that knows only this relay.
  [[nodiscard]] Client client(ClientOptions options = {.connect_timeout = patience}) const {
    options.brokers = {address()};
    return Client(std::move(options));
  }

  std::vector<std::string> flags;  // A change counts from the next start.

 private:
  std::string brokers_;
};

}  // namespace baton::test

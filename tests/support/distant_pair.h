#pragma once

#include "tests/support/distance.h"
#include "tests/support/group.h"

namespace baton::test {

// A pair with keys, whose members, witness and clients are each some way from the others.
class DistantPair {
 public:
  // These are round trips.
  struct Geography {
    std::chrono::milliseconds members;
    std::chrono::milliseconds witness;
    std::chrono::milliseconds clients;
  };

  explicit DistantPair(Geography far) : to_witness_(group.arbiter().port(), far.witness) {
    for (std::size_t index = 0; index < 2; ++index) {
      group[index].flags()["--peer"] =
          between_members_.emplace_back(group[1 - index].port(), far.members).address();
      group[index].flags()["--arbiter"] = "witness://" + to_witness_.address() + "/test";
      from_clients_.emplace_back(group[index].port(), far.clients);
    }
    group.start();
  }

  [[nodiscard]] Client client(ClientOptions options = {}) const {
    options.brokers = {from_clients_[0].address(), from_clients_[1].address()};
    return Client(group.with_keys(std::move(options)));
  }

  Group group{{.start = false, .keyed = true}};

 private:
  Distance to_witness_;
  std::deque<Distance> between_members_;
  std::deque<Distance> from_clients_;
};

}  // namespace baton::test

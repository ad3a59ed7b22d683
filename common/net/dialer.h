#pragma once

#include <optional>

#include "common/net/name_lookup.h"

namespace baton {

// Chooses among a host name's addresses, for a socket that can try only one at a time.
class Dialer {
 public:
  Dialer(Address given, std::shared_ptr<Doorbell> looked_up)
      : lookup_(std::move(given), std::move(looked_up)) {
    poll();
  }

  // Empty until the first lookup has an answer.
  [[nodiscard]] const std::optional<Address>& current() const { return current_; }
  [[nodiscard]] std::string failure() const { return lookup_.failure(); }

  void heard() { patience_ = patience_once_heard; }

  // Looks the name up again, and gives another address its turn unless this one worked until lately.
  void silent();

  // Call it when the address refuses connections. Returns whether there is another to try at once.
  bool refused();

  // Returns whether current() has changed.
  bool poll();

 private:
  // How many silences an address that has worked is forgiven, since its broker may be restarting.
  static constexpr int patience_once_heard = 4;

  void take_next();

  NameLookup lookup_;
  std::optional<Address> current_;
  int patience_ = 0;
  std::size_t refusals_ = 0;  // Since the last silence.
};

}  // namespace baton

#pragma once

#include <memory>
#include <optional>

#include "common/net/address.h"
#include "common/system/posix.h"

namespace baton {

// Chooses the numeric address to connect to for a host name. A slow name server must hold up neither
// heartbeats nor a destructor, so each lookup has a thread of its own.
class Dialer {
 public:
  // Rings `looked_up`, if there is one, when poll() has something to do.
  Dialer(Address given, std::shared_ptr<Doorbell> looked_up);

  // Empty until the first lookup has an answer.
  [[nodiscard]] const std::optional<Address>& current() const { return current_; }
  [[nodiscard]] const std::string& failure() const { return failure_; }

  void heard() { patience_ = patience_once_heard; }

  // Looks the name up again.
  void silent();

  // Returns whether current() has changed.
  bool poll();

 private:
  struct Lookup;

  // How many silences an address that has worked is forgiven, since its broker may be restarting.
  static constexpr int patience_once_heard = 4;

  Address given_;
  std::shared_ptr<Doorbell> looked_up_;
  std::optional<Address> current_;
  std::shared_ptr<Lookup> lookup_;
  std::string failure_;
  int patience_ = 0;
};

}  // namespace baton

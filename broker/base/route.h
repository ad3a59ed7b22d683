#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "broker/base/refusal.h"

namespace baton::broker {

// Names one connection. It proves nothing about who is behind it.
using ConnectionId = std::string;

// The way to one client: a connection of its own, or a relay's connection and the relay's number for it.
struct Route {
  ConnectionId connection;
  std::uint64_t client = 0;
  bool bars_admin = false;  // The relay was started without --allow-admin.

  [[nodiscard]] bool is_relayed() const { return client != 0; }
  auto operator<=>(const Route&) const = default;
};

inline Refusal refusal_of_relayed_admin() {
  return {wire::Code::not_permitted,
          "this relay passes on no admin requests: ask a broker directly, or start the relay with "
          "--allow-admin"};
}

}  // namespace baton::broker

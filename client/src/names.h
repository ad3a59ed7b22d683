// The words by which the command and the bindings name the values of public enums.
#pragma once

#include <baton/error.h>
#include <baton/oversight.h>

#include <array>

namespace baton {

// A later broker may know of more.
template <class Enum, std::size_t count>
const char* name_among(const std::array<const char*, count>& names, Enum value) {
  const auto index = static_cast<std::size_t>(value);
  return index < count ? names.at(index) : "unknown";
}

inline const char* name_of(HoldEnd ending) {
  return name_among(std::array{"released", "expired", "ttl", "evicted", "revoked", "preempted"}, ending);
}

inline const char* name_of(ClaimFate::Kind fate) {
  return name_among(std::array{"told", "runs_out", "stays", "freed", "dismissed"}, fate);
}

inline const char* name_of(ErrorCode code) {
  return name_among(std::array{"ok", "invalid_argument", "unavailable", "busy", "timeout", "cancelled",
                               "lost", "closed", "limit_exceeded", "storage", "protocol", "deadlock",
                               "no_majority", "not_permitted", "superseded", "already_done", "revoked"},
                    code);
}

}  // namespace baton

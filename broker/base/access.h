#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/base/key_usage.h"
#include "broker/base/refusal.h"

namespace baton::broker {

// Each of reader, user and admin may do all that the one before may. A broker's key opens only the links
// between brokers, and `none` is a key that was removed while it was connected.
enum class Role : std::uint8_t { none, broker, reader, user, admin };

// Whether some name has both prefixes.
inline bool overlaps(std::string_view one, std::string_view other) {
  return one.starts_with(other) || other.starts_with(one);
}

// What the key behind a frame may do. The default is for a broker that has no keys.
struct Access {
  std::string name;
  Role role = Role::admin;
  std::vector<std::string> prefixes = {""};
  KeyCounts limits = {};

  [[nodiscard]] bool has_key() const { return !name.empty(); }

  [[nodiscard]] bool reaches(std::string_view lock) const {
    return std::any_of(prefixes.begin(), prefixes.end(),
                       [lock](const std::string& prefix) { return lock.starts_with(prefix); });
  }

  [[nodiscard]] bool reaches_some_of(std::string_view prefix) const {
    return std::ranges::any_of(prefixes, [prefix](const std::string& own) { return overlaps(own, prefix); });
  }

  // Refuses unless the key has that role, and reaches the lock if one is given.
  [[nodiscard]] std::optional<Refusal> refusal_of(Role needed,
                                                  std::optional<std::string_view> lock = {}) const;

  // Whether this key may do everything that the other may.
  [[nodiscard]] bool covers(const Access& other) const {
    return name == other.name && (other.role == Role::broker ? role == other.role : role >= other.role) &&
           std::all_of(other.prefixes.begin(), other.prefixes.end(),
                       [this](const std::string& prefix) { return reaches(prefix); });
  }
};

}  // namespace baton::broker

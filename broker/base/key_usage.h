#pragma once

#include <fmt/core.h>

#include <cstdint>

#include "broker/base/refusal.h"

namespace baton::broker {

// A count of each thing that one key could fill the broker with.
struct KeyCounts {
  std::size_t sessions = 0;
  std::size_t claims = 0;
  std::size_t watches = 0;
  std::size_t direct_sessions = 0;  // Those that are connected with no relay.
  std::size_t remembered = 0;

  bool operator==(const KeyCounts&) const = default;
};

// What all the sessions of one key have, and may have. A limit of 0 is none.
struct KeyUsage {
  KeyCounts used;
  KeyCounts limits;

  [[nodiscard]] std::optional<Refusal> refusal_of_session(bool is_direct) const {
    if (auto refusal = refusal_of(used.sessions + 1, limits.sessions, "sessions", "max_sessions"))
      return refusal;
    if (!is_direct) return std::nullopt;
    return refusal_of(used.direct_sessions + 1, limits.direct_sessions, "sessions with no relay",
                      "max_sessions");
  }
  [[nodiscard]] std::optional<Refusal> refusal_of_claims(std::size_t count) const {
    return refusal_of(used.claims + count, limits.claims, "holds and waits", "max_holds_and_waits");
  }
  [[nodiscard]] std::optional<Refusal> refusal_of_watch() const {
    return refusal_of(used.watches + 1, limits.watches, "watches", "max_watches");
  }

  [[nodiscard]] std::optional<Refusal> refusal_of_remembering() const {
    return refusal_of(used.remembered + 1, limits.remembered, "successes and grants remembered",
                      "max_remembered");
  }

 private:
  static std::optional<Refusal> refusal_of(std::size_t wanted, std::size_t limit, const char* things,
                                           const char* field) {
    if (limit == 0 || wanted <= limit) return std::nullopt;
    return Refusal{
        wire::Code::limit,
        fmt::format("this key may have {} {}: end some, or raise {} in its [[keys]]", limit, things, field)};
  }
};

}  // namespace baton::broker

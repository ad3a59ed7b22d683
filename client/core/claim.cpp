#include "client/core/claim.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace baton::client {

std::string Wish::names() const {
  std::string text = quoted(terms.name);
  for (const std::string& name : also) text += ", " + quoted(name);
  return text;
}

Duration Wish::next_poll(std::minstd_rand& random) const {
  return std::chrono::ceil<Duration>(poll * (1 + std::uniform_real_distribution(-jitter, jitter)(random)));
}

std::minstd_rand seeded_by(const Secret& secret) {
  return std::minstd_rand(std::bit_cast<std::array<std::uint32_t, 4>>(secret.bytes).front());
}

Error busy_error(const Wish& wish) {
  return {ErrorCode::busy, wish.names() + (wish.also.empty() ? " is busy" : " are not all free")};
}

Error timeout_error(const Wish& wish) {
  return {ErrorCode::timeout, fmt::format("timed out after {} waiting for {}",
                                          format_duration(wish.timeout.value_or(Duration{})), wish.names())};
}

Error cancelled_error(const Wish& wish) {
  return {ErrorCode::cancelled, "cancelled while waiting for " + wish.names()};
}

Error lost_error(const Wish& wish) {
  return {ErrorCode::lost, "the hold on " + wish.names() +
                               " was lost: its TTL or its session's lease ran out, or it was evicted"};
}

Error closed_error() { return {ErrorCode::closed, "the client was destroyed"}; }

Error outdated_error(const Wish& wish) {
  return {ErrorCode::protocol,
          "the broker is too old for the options asked of " + wish.names() + ": upgrade batond"};
}

std::optional<Error> reentry_error(const Wish& held, const Wish& asked) {
  if (asked.terms.min_hold > held.terms.min_hold) {
    return Error(ErrorCode::invalid_argument,
                 "this owner already holds " + held.names() +
                     ", and re-entry cannot lengthen its minimum hold. Ask for that in the first acquire");
  }
  if (!held.terms.shared || asked.terms.shared) return std::nullopt;
  if (asked.tries_once()) return busy_error(asked);
  return Error(ErrorCode::deadlock,
               "deadlock: this owner holds " + held.names() +
                   " shared, and would wait for itself. Release it first, or use try_upgrade()");
}

}  // namespace baton::client

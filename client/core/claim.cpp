#include "client/core/claim.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace baton::client {

std::string ClaimSpec::names() const {
  if (is_adoption(terms)) return "the hold to adopt";
  std::string text = quoted(terms.name);
  for (const std::string& name : also) text += ", " + quoted(name);
  return text;
}

Duration ClaimSpec::next_poll(std::minstd_rand& random) const {
  return std::chrono::ceil<Duration>(poll * (1 + std::uniform_real_distribution(-jitter, jitter)(random)));
}

std::minstd_rand seeded_by(const Secret& secret) {
  return std::minstd_rand(std::bit_cast<std::array<std::uint32_t, 4>>(secret.bytes).front());
}

Error busy_error(const ClaimSpec& spec, std::string_view why) {
  return {ErrorCode::busy, spec.names() + (spec.also.empty() ? " is busy" : " are not all free") +
                               (why.empty() ? "" : ": " + printable(why))};
}

Error timeout_error(const ClaimSpec& spec, std::string_view why) {
  return {ErrorCode::timeout, fmt::format("timed out after {} waiting for {}{}{}",
                                          format_duration(spec.timeout.value_or(Duration{})), spec.names(),
                                          why.empty() ? "" : ": ", why)};
}

Error cancelled_error(const ClaimSpec& spec) {
  return {ErrorCode::cancelled, "cancelled while waiting for " + spec.names()};
}

Error lost_error(const ClaimSpec& spec) {
  return {ErrorCode::lost, "the hold on " + spec.names() +
                               " was lost: its TTL or its session's lease ran out, or it was evicted" +
                               (spec.newest_wins() ? ", revoked or preempted" : " or revoked")};
}

Error released_error() { return {ErrorCode::lost, "the lock has been released"}; }

Error closed_error() { return {ErrorCode::closed, "the client was destroyed"}; }

Error outdated_error(const ClaimSpec& spec) {
  return {ErrorCode::protocol,
          "the broker is too old for the options asked of " + spec.names() + ": upgrade batond"};
}

}  // namespace baton::client

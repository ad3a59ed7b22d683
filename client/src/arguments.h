// Between the public types and the core's. What checks an argument throws Error.
#pragma once

#include <baton/info.h>
#include <baton/options.h>

#include "client/core/claim.h"
#include "common/wire/validate.h"

namespace baton::detail {

void refuse_if(const Problem& problem);

std::string checked_name(std::string_view name);
inline std::string checked_prefix(std::string_view prefix) {
  return prefix.empty() ? "" : checked_name(prefix);
}
std::optional<Duration> checked_ttl(std::optional<TimeSpan> ttl, std::string_view what = "TTL");

// Without an owner in `options`, the claim has none.
client::ClaimSpec spec_for(std::string_view name, const AcquireOptions& options);

// With the calling thread as the default owner.
client::ClaimSpec own_spec_for(std::string_view name, const AcquireOptions& options);

std::string checked_condition(std::string_view condition);
std::optional<Duration> timeout_of(const WaitOptions& options);

// Given the value of BATON_BROKER, or null. It has a warning at most once in a process.
std::optional<std::string> warning_of_unread_variable(const ClientOptions& options, const char* variable);

template <class Reply>
Reply& reply_in(client::Outcome& outcome) {
  auto* reply = outcome.replies.empty() ? nullptr : std::get_if<Reply>(&outcome.replies.front());
  if (reply == nullptr)
    throw Error(ErrorCode::protocol, "the broker answered with something else than was asked for");
  return *reply;
}
inline wire::Listing& listing_in(client::Outcome& outcome) { return reply_in<wire::Listing>(outcome); }

LockInfo info_of(wire::LockRow row);
PauseInfo info_of(const wire::PauseRow& row);

std::string handle_text(wire::Token token, const Secret& secret);
struct Handle {
  wire::Token token = 0;
  Secret secret;

  bool operator==(const Handle&) const = default;
};
Handle parse_handle(std::string_view text);

}  // namespace baton::detail

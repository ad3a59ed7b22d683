// The operations by which an operator acts on other clients' locks.
#include "client/src/arguments.h"
#include "client/src/single_request.h"
#include "common/base/text.h"

namespace baton::detail {
namespace {

Intervention intervention_in(const client::Outcome& outcome) {
  // A broker of release 0.1 gives only the count.
  Intervention done{std::max(outcome.fates->total, outcome.count), outcome.count};
  for (const wire::Fate& fate : outcome.fates->first) {
    done.fates.push_back({static_cast<ClaimFate::Kind>(fate.type), fate.label, fate.token,
                          std::chrono::ceil<std::chrono::milliseconds>(fate.within)});
  }
  return done;
}

wire::Revoke checked_revocation(std::string_view name, const RevokeOptions& options) {
  // An empty variable in a script must not turn one holder into all of them.
  if (options.token == 0U) refuse_if("0 is no token: copy one from the lock's listing");
  if (options.holder == "" || options.waiter == "")
    refuse_if("the label is empty: copy one from the lock's listing");
  wire::Revoke request{.name = std::string(name),
                       .token = options.token.value_or(0),
                       .holder = options.holder.value_or(""),
                       .waiter = options.waiter.value_or(""),
                       .grace = options.grace.get(),
                       .force = options.force};
  refuse_if(problem_with_revocation(request));
  return request;
}

bool has_holder(const wire::LockRow& lock) { return !lock.claims.empty() && lock.claims.front().token != 0; }

}  // namespace

Operation<Intervention> Operations::evict(Client& client, std::string_view name) {
  const auto make = [&] { return wire::Evict{checked_name(name)}; };
  return single_request(client, client::Feature::oversight, make, intervention_in);
}

Operation<Intervention> Operations::revoke(Client& client, std::string_view name,
                                           const RevokeOptions& options) {
  const auto make = [&] { return checked_revocation(name, options); };
  return single_request(client, client::Feature::oversight, make, intervention_in);
}

Operation<Nothing> Operations::pause(Client& client, std::string_view prefix, std::string_view reason) {
  const auto make = [&] {
    refuse_if(problem_with_pause(prefix, reason));
    return wire::Pause{std::string(prefix), 0, std::string(reason)};
  };
  return single_request(client, client::Feature::oversight, make, nothing_in);
}

Operation<bool> Operations::resume(Client& client, std::string_view prefix) {
  const auto make = [&] { return wire::Resume{checked_prefix(prefix)}; };
  return single_request(client, client::Feature::oversight, make, has_count);
}

Operation<std::vector<PauseInfo>> Operations::pauses(Client& client, std::string_view prefix) {
  const wire::ListPauses query{0, checked_prefix(prefix)};
  Enter enter(engine_of(client));
  client::GroupCore& group = (co_await enter).core().group_for(client::Feature::oversight);
  const client::Id call = group.query(query);
  std::vector<PauseInfo> pauses;
  for (const wire::PauseRow& row : listing_in(co_await OutcomeOf(call)).pauses)
    pauses.push_back(info_of(row));
  co_return pauses;
}

// Under a pause no hold is added, so a page that was once seen empty stays so. But a deposed primary may have
// ended a hold that its successor has not, so all must come from the epoch that confirms the pause.
Operation<bool> Operations::is_drained(Client& client, std::string_view prefix) {
  wire::List query{0, checked_prefix(prefix)};
  const wire::ListPauses about_pauses{0, query.prefix};
  Enter enter(engine_of(client));
  client::GroupCore& group = (co_await enter).core().group_for(client::Feature::oversight);
  bool is_empty = true;
  std::optional<wire::Epoch> epoch;
  do {
    const client::Id call = group.query(query);
    const wire::Listing& page = listing_in(co_await OutcomeOf(call));
    if (!epoch) epoch = page.epoch;
    is_empty = !page.recovering && page.epoch == epoch && std::ranges::none_of(page.locks, has_holder);
    query.cursor = page.cursor;
  } while (is_empty && query.cursor != 0);
  const client::Id call = group.query(about_pauses);
  const wire::Listing& last = listing_in(co_await OutcomeOf(call));
  const bool has_drained = is_empty && last.epoch == epoch;
  for (const wire::PauseRow& pause : last.pauses) {
    if (query.prefix.starts_with(pause.prefix)) co_return has_drained;
  }
  throw Error(ErrorCode::busy,
              quoted(query.prefix) + " is not paused, so it may never drain: pause it again");
}

}  // namespace baton::detail

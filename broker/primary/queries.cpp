#include "broker/primary/queries.h"

#include "broker/claims/listing.h"

namespace baton::broker {

void Queries::check(const Route& route, const wire::Check& check, const Access& access) {
  auto refusal = refusal_for(wire::Code::invalid, problem_with_name(check.name));
  if (!refusal) refusal = access.refusal_of(Role::reader, check.name);
  if (refusal) return replies_.refuse_call(route, check.call, std::move(*refusal));
  if (claims_.recovery().is_running()) {
    // The client goes on asking for as long as it hears this, so a deposed primary must not say it.
    return replies_.send_if_still_primary(
        route, wire::Refused{wire::Code::not_ready, "the broker is recovering: ask again", check.call,
                             replies_.epoch()});
  }
  replies_.answer(route, check.call, is_held_by(claims_.table(), check.name, check.token));
}

void Queries::list(const Route& route, const wire::List& list, const Access& access, GroupTime now) {
  wire::Listing page = list_locks(claims_.table(), sessions_, claims_.nesting(), list, now);
  page.epoch = replies_.epoch();
  page.recovering = claims_.recovery().is_running();
  if (list.exact && page.locks.empty() &&
      (claims_.definitions().find(list.prefix) != nullptr || claims_.pauses().over(list.prefix) != nullptr))
    page.locks.push_back({list.prefix});
  std::erase_if(page.locks, [&access](const wire::LockRow& lock) { return !access.reaches(lock.name); });
  for (wire::LockRow& lock : page.locks) {
    if (const wire::Definition* definition = claims_.definitions().find(lock.name))
      lock.definition = *definition;
    if (const FactRecord* pause = claims_.pauses().over(lock.name)) lock.pause = row_of_pause(*pause, now);
    if (!lock.claims.empty() && lock.claims.back().token == 0)
      lock.next_turn = claims_.next_turn(*claims_.table().find(lock.name), now);
    for (wire::ClaimRow& claim : lock.claims)
      std::erase_if(claim.cycle, [&access](const std::string& name) { return !access.reaches(name); });
  }
  output_.send(route, std::move(page));
}

void Queries::list(const Route& route, const wire::ListDefinitions& list, const Access& access) {
  wire::Listing page = claims_.definitions().list(list, access);
  page.epoch = replies_.epoch();
  output_.send(route, std::move(page));
}

// Whoever waits for a prefix to drain asks this last, to be sure that its listing was the true primary's.
void Queries::list(const Route& route, const wire::ListPauses& list, const Access& access, GroupTime now) {
  replies_.send_if_still_primary(route,
                                 wire::Listing{.call = list.call,
                                               .epoch = replies_.epoch(),
                                               .pauses = claims_.pauses().list(list.prefix, access, now)});
}

}  // namespace baton::broker

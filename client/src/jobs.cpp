// The operations for pools, rates, running once and adoption.
#include "client/src/arguments.h"
#include "client/src/job_arguments.h"
#include "client/src/single_request.h"

namespace baton::detail {

Operation<Nothing> Operations::throttle(Client& client, std::string_view name,
                                        const AcquireOptions& options) {
  client::ClaimSpec spec = spec_for(name, options);
  spec.owner.clear();
  job_terms_in(spec.terms).is_throttle = true;
  refuse_if(problem_with_terms(spec.terms));
  Enter enter(engine_of(client), options.cancel);
  client::Core& core = (co_await enter).core();
  co_await OutcomeOf(core.acquire(std::move(spec)));
  co_return Nothing{};
}

Operation<Lock> Operations::adopt(Client& client, std::string_view handle) {
  client::ClaimSpec spec;
  spec.terms.handle = parse_handle(handle).secret;
  job_terms_in(spec.terms).adopts = true;
  std::shared_ptr<Engine> engine = engine_of(client);
  Enter enter(engine);
  client::Core& core = (co_await enter).core();
  const client::Outcome& granted = co_await OutcomeOf(core.acquire(std::move(spec)));
  co_return Lock(std::move(engine), granted.call, core.spec_of(granted.call).terms.name, granted.token);
}

Operation<DetachedHold> Operations::detach(Lock& lock, TimeSpan ttl) {
  checked_ttl(ttl);
  Enter enter(engine_of(lock));
  Engine& engine = co_await enter;
  const client::Outcome& outcome = co_await OutcomeOf(engine.core().detach(lock.id_, ttl.get()));
  DetachedHold hold{handle_text(outcome.token, outcome.handle), outcome.token};
  engine.loss_signals().forget(lock.id_);
  engine.release_in_job(lock.id_);
  co_return hold;
}

Operation<Nothing> Operations::mark_done(Lock& lock) {
  Enter enter(engine_of(lock));
  client::Reentry& core = (co_await enter).core();
  co_await OutcomeOf(core.mark_done(lock.id_));
  co_return Nothing{};
}

Operation<bool> Operations::define(Client& client, std::string_view name,
                                   const std::optional<Definition>& definition) {
  const auto make = [&] {
    return wire::Define{checked_name(name), 0,
                        definition ? checked_definition(*definition) : wire::Definition{}};
  };
  return single_request(client, client::Feature::jobs, make, has_count);
}

Operation<std::vector<DefinitionInfo>> Operations::definitions(Client& client, std::string_view prefix) {
  wire::ListDefinitions query{0, checked_prefix(prefix)};
  Enter enter(engine_of(client));
  client::GroupCore& group = (co_await enter).core().group_for(client::Feature::jobs);
  std::vector<DefinitionInfo> definitions;
  for (;;) {
    const client::Id call = group.query(query);
    const wire::Listing& page = listing_in(co_await OutcomeOf(call));
    for (const wire::LockRow& row : page.locks) definitions.push_back({row.name, info_of(*row.definition)});
    if (page.cursor == 0 || page.locks.empty()) co_return definitions;
    query.after = page.locks.back().name;
  }
}

}  // namespace baton::detail

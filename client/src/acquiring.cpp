// The operations that take holds, and those on detached holds.
#include <algorithm>

#include "client/src/arguments.h"
#include "client/src/single_request.h"
#include "common/base/limits.h"
#include "common/base/text.h"

namespace baton::detail {

using client::ClaimSpec;
using client::Feature;
using client::Id;

// The entries that acquire_all has so far, which are released unless it succeeds.
class Entries {
 public:
  struct Entry {
    Id id = 0;  // It is 0 until the name is held.
    wire::Token token = 0;
  };

  Entries(Engine& engine, std::size_t count) : engine_(engine), entries_(count) {}
  Entries(const Entries&) = delete;
  Entries& operator=(const Entries&) = delete;
  ~Entries() {
    for (const Entry& entry : entries_) {
      if (entry.id != 0) engine_.release_in_job(entry.id);
    }
  }

  Entry& operator[](std::size_t index) { return entries_[index]; }
  std::vector<Entry> take() { return std::exchange(entries_, {}); }

 private:
  Engine& engine_;
  std::vector<Entry> entries_;
};

Operation<Lock> Operations::acquire(Client& client, std::string_view name, const AcquireOptions& options,
                                    bool by_thread) {
  ClaimSpec spec = by_thread ? own_spec_for(name, options) : spec_for(name, options);
  std::string own_name = spec.terms.name;
  std::shared_ptr<Engine> engine = engine_of(client);
  Enter enter(engine, options.cancel);
  client::Core& core = (co_await enter).core();
  const client::Outcome& granted = co_await OutcomeOf(core.acquire(std::move(spec)));
  co_return Lock(std::move(engine), granted.call, std::move(own_name), granted.token);
}

Operation<std::optional<Lock>> Operations::try_acquire(Client& client, std::string_view name,
                                                       const AcquireOptions& options) {
  ClaimSpec spec = own_spec_for(name, options);
  spec.timeout = Duration{};
  std::string own_name = spec.terms.name;
  std::shared_ptr<Engine> engine = engine_of(client);
  Enter enter(engine, options.cancel);
  client::Core& core = (co_await enter).core();
  const client::Outcome& granted = co_await OutcomeOf(core.acquire(std::move(spec)), ErrorCode::busy);
  if (granted.error) co_return std::nullopt;
  co_return Lock(std::move(engine), granted.call, std::move(own_name), granted.token);
}

Operation<std::vector<Lock>> Operations::acquire_all(Client& client, std::vector<std::string> names,
                                                     const AcquireOptions& options) {
  if (names.empty()) refuse_if("acquire_all needs at least one name");
  for (const std::string& name : names) checked_name(name);
  ClaimSpec spec = own_spec_for(names.front(), options);
  const std::shared_ptr<Engine> engine = engine_of(client);
  Enter enter(engine, options.cancel);
  client::Reentry& core = (co_await enter).core();

  // The names that the owner holds are re-entered, and the others are asked for as one wait.
  Entries entries(*engine, names.size());
  std::vector<std::string> missing;
  for (std::size_t index = 0; index < names.size() && missing.size() <= limits::names_at_once; ++index) {
    spec.terms.name = names[index];
    if (const std::optional<Id> entry = core.reenter(spec)) {
      const wire::Token token = (co_await OutcomeOf(*entry)).token;
      entries[index] = {*entry, token};
    } else if (std::ranges::count(missing, names[index]) == 0) {
      missing.push_back(names[index]);
    } else if (!spec.can_reenter()) {
      refuse_if(quoted(names[index]) + " is named twice");
    }
  }
  if (!missing.empty()) {
    ClaimSpec all = spec;
    all.terms.name = missing.front();
    all.also.assign(missing.begin() + 1, missing.end());
    refuse_if(problem_with_terms(all.terms, all.also));
    const client::Outcome& granted = co_await OutcomeOf(core.acquire(std::move(all)));
    std::optional<std::size_t> lost;
    for (std::size_t index = 0, part = 0; index < names.size(); ++index) {
      if (entries[index].id != 0 && core.remaining(entries[index].id) == Duration{}) lost = index;
      if (part < missing.size() && names[index] == missing[part])
        entries[index] = {granted.call + part++, granted.token};
    }
    if (lost)
      throw Error(ErrorCode::lost, quoted(names[*lost]) + " was lost during the wait for the other names");
  }

  // What is left are the names that were given twice.
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (entries[index].id != 0) continue;
    spec.terms.name = names[index];
    const std::optional<Id> entry = core.reenter(spec);
    if (!entry) throw client::lost_error(spec);
    const wire::Token token = (co_await OutcomeOf(*entry)).token;
    entries[index] = {*entry, token};
  }
  std::vector<Lock> locks;
  locks.reserve(names.size());
  for (const Entries::Entry& entry : entries.take())
    locks.push_back(Lock(engine, entry.id, std::move(names[locks.size()]), entry.token));
  co_return locks;
}

Operation<DetachedPermits> Operations::acquire_detached(Client& client, std::string_view name,
                                                        const AcquireOptions& options) {
  if (!options.ttl) refuse_if("a detached hold needs a TTL");
  ClaimSpec spec = spec_for(name, options);
  spec.detached = true;
  spec.owner.clear();
  if (spec.runs_once()) refuse_if("a detached hold cannot run once, since nobody would report its success");
  Enter enter(engine_of(client), options.cancel);
  client::Core& core = (co_await enter).core();
  const client::Outcome& granted = co_await OutcomeOf(core.acquire(std::move(spec)));
  DetachedPermits permits{{handle_text(granted.token, granted.handle), granted.token}, granted.slots};
  co_return permits;
}

Operation<Nothing> Operations::renew_detached(Client& client, std::string_view handle,
                                              std::optional<TimeSpan> ttl) {
  const auto make = [&] {
    const Handle parsed = parse_handle(handle);
    return wire::RenewDetached{parsed.secret, 0, checked_ttl(ttl).value_or(Duration{}), parsed.token};
  };
  return single_request(client, Feature::detached_holds, make, nothing_in);
}

Operation<Nothing> Operations::release_detached(Client& client, std::string_view handle) {
  const auto make = [&] {
    const Handle parsed = parse_handle(handle);
    return wire::ReleaseDetached{.handle = parsed.secret, .token = parsed.token};
  };
  return single_request(client, Feature::detached_holds, make, nothing_in);
}

void give_back(Engine& engine, const DetachedHold& hold) {
  if (engine.is_inherited()) return;
  engine.tell([&hold](client::Core& core) {
    core.group_for(Feature::detached_holds).give_back(parse_handle(hold.handle).secret);
  });
}

}  // namespace baton::detail

#include "client/c/session.h"

#include "client/src/arguments.h"
#include "common/base/text.h"

namespace baton::c {
namespace {

using detail::Operations;

void add_slots(const std::vector<std::string>& slots, baton_result& result) {
  for (const std::string& slot : slots) result.add("slot", slot);
}

void add_detached(const DetachedPermits& taken, baton_result& result) {
  result.add("handle", taken.hold.handle);
  result.add("token", taken.hold.token);
  add_slots(taken.slots, result);
}

void add_holders(const std::vector<HolderInfo>& holders, baton_result& result) {
  for (const HolderInfo& holder : holders) {
    result.add("holder", holder.label);
    result.add("token", holder.token);
    result.add_flag("shared", holder.mode == Mode::shared);
    result.add("value", holder.value);
    result.add("age_ms", holder.held.count());
    add_slots(holder.slots, result);
  }
}

void add_claims(const LockInfo& lock, baton_result& result) {
  add_holders(lock.holders, result);
  for (const WaiterInfo& waiter : lock.waiters) {
    result.add("waiter", waiter.label);
    result.add_flag("shared", waiter.mode == Mode::shared);
    result.add("age_ms", waiter.waited.count());
  }
}

void add_answer(bool yes, baton_result& result) { result.add_flag("yes", yes); }

std::uint64_t required_number(detail::NamedOptions& given, const char* name) {
  given.required(name);
  return given.number<std::uint64_t>(name).value_or(0);
}

}  // namespace

// Making an operation takes its options, and sends nothing yet.
void Session::run(Call& call, const auto& make, const auto& describe) {
  std::shared_lock lock(closing_);
  auto operation = make();
  call.given.require_all_taken();
  inbox_.submit(std::move(operation), [this, describe = std::decay_t<decltype(describe)>(describe),
                                       tag = call.tag, subject = call.subject,
                                       can_cancel = call.cancel.stop_possible()](auto ending) mutable {
    if (can_cancel) cancellations_.take(tag);
    auto result = std::make_unique<baton_result>(baton_result{tag});
    ending.error() != nullptr ? result->fail(*ending.error()) : describe(ending.take(), *result);
    subject.reset();
    return result;
  });
}

void Session::run(Call& call, const auto& make) {
  run(call, make, [](detail::Nothing, baton_result&) {});
}

void Session::submit(std::uint64_t tag, int call, detail::NamedOptions& given) try {
  Call started{tag, given};
  const bool is_on_hold = (call >= BATON_RENEW && call <= BATON_MARK_DONE) || call == BATON_DETACH;
  is_on_hold ? start_on_hold(call, started) : start_on_client(call, started);
} catch (const Error& error) {
  cancellations_.take(tag);
  auto result = std::make_unique<baton_result>(baton_result{tag});
  result->fail(error);
  inbox_.post(std::move(result));
}

std::stop_token Session::cancellation_of(Call& call) {
  auto source = std::make_shared<std::stop_source>();
  call.cancel = source->get_token();
  cancellations_.put(call.tag, std::move(source));
  return call.cancel;
}

void Session::cancel(std::uint64_t tag) {
  if (const auto source = cancellations_.find(tag)) source->request_stop();
}

AcquireOptions Session::acquire_options_of(Call& call) {
  AcquireOptions options = detail::acquire_options_in(call.given);
  options.cancel = cancellation_of(call);
  return options;
}

void Session::start_on_client(int kind, Call& call) {
  detail::NamedOptions& given = call.given;
  const auto keep_one = [this](Lock lock, baton_result& result) { keep(std::move(lock), true, result); };
  const auto keep_watch = [this](Watch watch, baton_result& result) {
    const std::uint64_t id = ++last_id_;
    watches_.put(id, std::make_shared<Watched>(Watched{std::move(watch)}));
    result.add("watch", id);
  };
  switch (kind) {
    case BATON_CONNECT:
      return run(
          call, [&] { return Operations::connect(client_); },
          [](std::uint64_t id, baton_result& result) { result.add("session", id); });
    case BATON_ACQUIRE:
      return acquire(call);
    case BATON_ACQUIRE_DETACHED:
      return run(
          call,
          [&] {
            return Operations::acquire_detached(client_, given.required("name"), acquire_options_of(call));
          },
          add_detached);
    case BATON_RENEW_DETACHED:
      return run(call, [&] {
        return Operations::renew_detached(client_, given.required("handle"), given.span("ttl"));
      });
    case BATON_RELEASE_DETACHED:
      return run(call, [&] { return Operations::release_detached(client_, given.required("handle")); });
    case BATON_ADOPT:
      return run(
          call, [&] { return Operations::adopt(client_, given.required("handle")); }, keep_one);
    case BATON_THROTTLE:
      return run(call, [&] {
        return Operations::throttle(client_, given.required("name"), acquire_options_of(call));
      });
    case BATON_DEFINE:
      return run(
          call,
          [&] { return Operations::define(client_, given.required("name"), detail::definition_in(given)); },
          add_answer);
    case BATON_UNDEFINE:
      return run(
          call, [&] { return Operations::define(client_, given.required("name"), std::nullopt); },
          add_answer);
    case BATON_CHECK:
      return run(
          call,
          [&] { return Operations::check(client_, given.required("name"), required_number(given, "token")); },
          add_answer);
    case BATON_INSPECT:
      return run(
          call, [&] { return Operations::inspect(client_, given.required("name")); }, add_claims);
    case BATON_WATCH:
      return run(
          call, [&] { return Operations::watch(client_, given.required("name")); }, keep_watch);
    case BATON_NEXT:
      return read_watch(call);
    default:
      detail::refuse_if("this release of libbaton has no call " + std::to_string(kind) + ": upgrade it");
  }
}

void Session::acquire(Call& call) {
  const std::vector<std::string> names = call.given.texts("name");
  const AcquireOptions options = acquire_options_of(call);
  const bool has_slots = options.limit || options.permits;
  if (names.size() == 1) {
    return run(
        call, [&] { return Operations::acquire(client_, names.front(), options, /*by_thread=*/false); },
        [this, has_slots](Lock lock, baton_result& result) { keep(std::move(lock), has_slots, result); });
  }
  run(
      call, [&] { return Operations::acquire_all(client_, names, options); },
      [this, has_slots](std::vector<Lock> locks, baton_result& result) {
        for (Lock& lock : locks) keep(std::move(lock), has_slots, result);
      });
}

void Session::read_watch(Call& call) {
  const std::shared_ptr<Watched> watched = watches_.find(required_number(call.given, "watch"));
  if (!watched) throw Error(ErrorCode::closed, "the watch has been dropped");
  const WaitOptions options{call.given.span("timeout"), cancellation_of(call)};
  // The callback keeps the watch, too.
  call.subject = std::make_shared<std::stop_callback<std::function<void()>>>(
      watched->dropped.get_token(), [watched, source = cancellations_.find(call.tag)] {
        if (source) source->request_stop();
      });
  run(
      call, [&] { return Operations::next(watched->watch, options); },
      [](const std::optional<std::vector<HolderInfo>>& holders, baton_result& result) {
        add_answer(holders.has_value(), result);
        if (holders) add_holders(*holders, result);
      });
}

void Session::start_on_hold(int kind, Call& call) {
  detail::NamedOptions& given = call.given;
  const std::uint64_t id = required_number(given, "hold");
  const std::shared_ptr<Lock> lock = find_lock(id);
  if (!lock) throw client::released_error();
  call.subject = lock;
  const auto add_outcome = [changed = lock.get()](bool yes, baton_result& result) {
    add_answer(yes, result);
    result.add("token", changed->token());
    add_slots(changed->slots(), result);
  };
  switch (kind) {
    case BATON_RENEW:
      return run(call, [&] { return Operations::renew(*lock, given.span("ttl")); });
    case BATON_RELEASE:
      given.require_all_taken();
      holds_.take(id);
      return run(call, [&] { return Operations::release(*lock); });
    case BATON_DOWNGRADE:
      return run(call, [&] { return Operations::downgrade(*lock); });
    case BATON_TRY_UPGRADE:
      return run(
          call, [&] { return Operations::try_upgrade(*lock); }, add_outcome);
    case BATON_WAIT:
      return run(
          call,
          [&] {
            return Operations::wait(*lock, given.required("condition"),
                                    {given.span("timeout"), cancellation_of(call)});
          },
          add_outcome);
    case BATON_NOTIFY:
      return run(call,
                 [&] { return Operations::notify(*lock, given.required("condition"), given.flag("all")); });
    case BATON_MARK_DONE:
      return run(call, [&] { return Operations::mark_done(*lock); });
    default:
      given.required("ttl");
      return run(
          call, [&] { return Operations::detach(*lock, given.span("ttl").value_or(Duration{})); },
          [this, id, slots = lock->slots()](DetachedHold hold, baton_result& result) {
            holds_.take(id);
            add_detached({std::move(hold), slots}, result);
          });
  }
}

void Session::keep(Lock lock, bool has_slots, baton_result& result) {
  const std::uint64_t id = ++last_id_;
  result.add("hold", id);
  result.add("name", lock.name());
  result.add("token", lock.token());
  if (has_slots) add_slots(lock.slots(), result);
  const auto held = std::make_shared<Held>();
  held->lock = std::move(lock);
  holds_.put(id, held);
}

std::shared_ptr<Lock> Session::find_lock(std::uint64_t id) {
  const std::shared_ptr<Held> held = holds_.find(id);
  return held ? std::shared_ptr<Lock>(held, &held->lock) : nullptr;
}

// A loss is listened for only once its hold has been given out, so that it never comes first.
std::unique_ptr<baton_result> Session::next() {
  std::unique_ptr<baton_result> result = inbox_.take().value_or(nullptr);
  if (!result || result->tag == 0) return result;
  for (const auto& [name, value] : result->values) {
    const std::uint64_t id = std::string_view(name) == "hold" ? std::stoull(value) : 0;
    if (const std::shared_ptr<Held> held = id != 0 ? holds_.find(id) : nullptr)
      held->on_loss.emplace(held->lock.lost(), [this, id, &lock = held->lock] { report_loss(id, lock); });
  }
  return result;
}

void Session::report_loss(std::uint64_t id, const Lock& lock) {
  auto result = std::make_unique<baton_result>();
  const char* cause = lock.revoked() ? "revoked" : lock.preempted() ? "preempted" : "lost";
  result->fail({ErrorCode::lost, "the hold on " + quoted(lock.name()) + " was " + cause});
  result->add("hold", id);
  result->add("cause", cause);
  inbox_.post(std::move(result));
}

// A call that is under way keeps its subject, so no destructor would end it.
void Session::drop(std::uint64_t id) {
  if (const std::shared_ptr<Held> held = holds_.take(id)) Operations::release_unconfirmed(held->lock);
  if (const std::shared_ptr<Watched> watched = watches_.take(id)) watched->dropped.request_stop();
}

// Calls that come later find a Client that has been moved from, and so fail as closed.
void Session::close() {
  const std::scoped_lock one_at_a_time(close_mutex_);
  std::unique_lock lock(closing_);
  const Client closed(std::move(client_));
  lock.unlock();
}

}  // namespace baton::c

// What a worker does with a hold.
#include "tests/sim/worker.h"

namespace baton::sim {

void Worker::use(Entry& entry) {
  if (entry.handle) return use_detached(entry);
  const Plan& plan = stage_.plan;
  if (!entry.once_key.empty() && dice_.one_in(2)) return finish_once(entry);
  if (plan.jobs && entries_.size() == 1 && entry.once_key.empty() && !entry.over && dice_.one_in(10))
    return detach(entry);
  const bool in_group = !plan.deployment.majority;
  const bool is_lock = entry.hold->kind.limit == 0;
  const bool is_changeable = in_group && entries_.size() == 1 && entry.is_plain && !entry.over;
  switch (dice_.below(20)) {
    case 0:
    case 1:
    case 2:
      if (!plan.ttls) break;
      for (Entry& same : entries_) same.has_ttl = true;
      return await(client_.core().renew(entry.id, dice_.between(20ms, 3s)), "renew");
    case 3:
      if (is_lock && !entry.over && entries_.size() < 3) return reenter(entry);
      break;
    case 4:
    case 5:
      if (is_changeable && is_lock) return convert(entry);
      break;
    case 6:
      if (is_changeable) return sleep(entry);
      break;
    case 7:
      if (in_group) return await(client_.core().notify(entry.id, "ready", dice_.one_in(2)), "notify");
      break;
    case 8:
    case 9:
      return check(entry);
    case 10:
      if (!plan.evictions) break;
      return await(client_.group().request(wire::Evict{dice_.among({"a", "b", "pool"})}), "evict");
    case 11:
    case 12:
      // A second lock, in any order, so that some deadlock.
      if (is_changeable && is_lock) return acquire({{entry.hold->name == "a" ? "b" : "a"}, name_});
      break;
    case 13:
    case 14:
      // Long enough for most faults to run their course.
      return stage_.world.later(dice_.up_to(5s), [this] { act(); });
    case 15:
      if (in_group) return dice_.one_in(3) ? watch_for(entry) : look_for(entry);
      break;
    default:
      break;
  }
  release();
}

void Worker::use_detached(Entry& entry) {
  if (stage_.plan.jobs && dice_.one_in(2)) return entry.repeatable ? repeat(entry) : adopt(entry);
  if (has_operators() && dice_.one_in(2)) return force_free(entry);
  if (dice_.one_in(2)) return release();
  if (dice_.one_in(3)) {
    say("leaves a detached hold to expire");
    stage_.holds.end(entry.hold, entry.hold->until);
    entries_.pop_back();
    return think();
  }
  const Time until = stage_.world.now() + client::less_drift(entry.detached_ttl);
  wire::RenewDetached renewal{.handle = entry.handle, .token = entry.hold->token};
  // A gateway's renewal names its TTL.
  if (dice_.one_in(2))
    renewal = {entry.handle, 0, entry.detached_ttl, entry.hold->token, /*only_extends=*/true};
  await(client_.group().request(renewal), "renew_detached",
        [this, hold = entry.hold, until](const client::Outcome& outcome) {
          stage_.log.count(Path::detached_renewal, !outcome.error);
          if (!outcome.error) return stage_.holds.extend(hold, until);
          if (outcome.error->code() == ErrorCode::lost && hold->until > stage_.world.now() &&
              !stage_.plan.evictions && !stage_.holds.may_be_revoked(*hold) && !stage_.holds_forgotten &&
              hold->name != "deploy") {
            throw Violation("survival", hold->describe() + " could not be renewed within its TTL");
          }
        });
}

void Worker::release() {
  const Entry entry = entries_.back();
  entries_.pop_back();
  stage_.log.count(Path::minimum_kept, kept_until(entry) > stage_.world.now());
  stage_.holds.end(entry.hold, kept_until(entry));
  if (entry.handle)
    return await(
        client_.group().request(wire::ReleaseDetached{.handle = entry.handle, .token = entry.hold->token}),
        "release_detached");
  if (dice_.one_in(3)) return await(client_.core().release(entry.id), "release");
  say("lets go");
  client_.release(entry.id);
  think();
}

void Worker::reenter(const Entry& outer) {
  const std::optional<wire::Id> entry =
      client_.core().reenter({{.name = outer.hold->name, .shared = outer.hold->kind.shared}, name_});
  if (!entry) return think();
  await(*entry, "acquire again", [this, outer](const client::Outcome& outcome) {
    if (outcome.error) return;
    // Two waits of one owner can each have been granted a shared hold, and either may be entered.
    const auto same = std::ranges::find_if(entries_, [&](const Entry& held) {
      return held.hold->name == outer.hold->name && held.hold->token == outcome.token;
    });
    if (same == entries_.end())
      throw Violation("tokens", outer.hold->describe() + " re-entered with another token");
    stage_.log.count(Path::reentry);
    entries_.push_back({outcome.call, stage_.holds.reenter(same->hold), same->has_ttl, false});
  });
}

void Worker::convert(Entry& entry) {
  const Holds::Handle hold = entry.hold;
  if (!std::exchange(hold->kind.shared, true))
    return await(client_.core().convert(entry.id, true), "downgrade");
  await(client_.core().convert(entry.id, false), "upgrade",
        [this, hold, floor = stage_.holds.floor(hold->name, {})](const client::Outcome& outcome) {
          stage_.log.count(Path::upgrade, !outcome.error);
          if (!outcome.error) stage_.holds.upgrade(hold, outcome.token, floor);
        });
}

void Worker::sleep(const Entry& entry) {
  const Hold& hold = *entry.hold;
  // Only whether there is a TTL matters here.
  const client::ClaimSpec spec{{.name = hold.name,
                                .ttl = entry.has_ttl ? 1s : 0s,
                                .shared = hold.kind.shared,
                                .limit = hold.kind.limit}};
  say("sleeps on a condition");
  await_grant(client_.core().sleep(entry.id, "ready", dice_.up_to(1s)), spec);
  doing_ = "a sleep";
  wait_kind_ = WaitKind::sleep;
  stage_.holds.end(entry.hold);
  then_ = [this, granted = std::move(then_), id = entry.id](const client::Outcome& outcome) {
    stage_.log.count(Path::notified, !outcome.error && !outcome.gave_up);
    // It may have been refused, since the hold had just been lost.
    if (outcome.error) stage_.world.later(0us, [this, id] { client_.release(id); });
    granted(outcome);
  };
  if (dice_.one_in(3)) {
    stage_.world.later(dice_.skewed(1s), [this, call = call_] {
      if (client_.frozen || call_ != call) return;
      stage_.log.count(Path::sleep_ended_early);
      if (dice_.one_in(2)) return client_.core().cancel(call);
      wait_kind_ = WaitKind::released_sleep;
      client_.release(call);
    });
  }
  entries_.pop_back();
}

// A yes is wrong once a conflicting successor has been seen, and a no while the hold still stands.
void Worker::check(const Entry& entry) {
  const Holds::Handle hold = entry.hold;
  const bool succeeded = stage_.holds.floor(hold->name, hold->kind) > hold->token;
  await(client_.core().check(hold->name, hold->token), "check", [=, this](const client::Outcome& outcome) {
    if (outcome.error) return;
    stage_.log.count(Path::check_refused, !outcome.yes);
    if (outcome.yes && succeeded)
      throw Violation("check", hold->describe() + " was confirmed after its lock had passed on");
    // Voters answer at different moments, between which a holder may lose one vote and gain another.
    const bool is_exact = stage_.plan.gentle || !stage_.plan.deployment.majority;
    if (!outcome.yes && is_exact && hold->promised && hold->until > stage_.world.now() &&
        !stage_.may_lose_early(hold->client))
      throw Violation("check", hold->describe() + " was denied while it held");
  });
}

// Uses up as many tokens as a busy hour would, so that the ceiling has to move.
void Worker::leap() {
  await(client_.ask({.terms = {"leap"}, .timeout = 0us}), "a lock to leap with",
        [this](const client::Outcome& got) {
          if (got.error) return;
          const wire::Token distance = dice_.among<wire::Token>({1U << 16, (1U << 18) - 3, 1U << 19});
          await(client_.group().raise(got.call, got.token + distance), "raise",
                [this, entry = got.call, distance](const client::Outcome& outcome) {
                  stage_.log.count(Path::ceiling_passed, !outcome.error && distance > 1U << 18);
                  client_.release(entry);
                });
        });
}

}  // namespace baton::sim

// What a worker does with pools, rates, newest-wins, running once and adoption, and as their operator.
#include "tests/sim/maintenance.h"
#include "tests/sim/worker.h"

namespace baton::sim {

void Worker::start_job() {
  if (dice_.one_in(12)) return stage_.plan.faults % 4 == 1 ? define_rate() : redefine();
  client::ClaimSpec spec{{.revision = wire::Revision::release_0_2}, name_};
  wire::Terms& terms = spec.terms;
  wire::JobTerms& job = terms.job.edit();
  job.priority = dice_.among({0, 0, 0, 5});
  if (dice_.one_in(5)) spec.timeout = dice_.one_in(3) ? 0us : dice_.skewed(2s);

  // Most seeds dwell on one kind, so that its claims meet.
  switch (dice_.one_in(3) ? dice_.below(4) : stage_.plan.faults % 4) {
    case 0:
      terms.name = defined_pool;
      if (dice_.one_in(8)) break;
      terms.limit = 3;
      job.permits = dice_.among({0U, 1U, 2U});
      if (job.permits != 0 && dice_.one_in(3)) terms.limit = 0;
      break;
    case 1:
      terms.name = "api";
      // A definition's rate beats the claim's own.
      job.rate = stage_.is_rate_defined ? dice_.among<wire::Rate>({{}, {100, 1s}}) : stage_.plan.rate;
      job.is_throttle = !dice_.one_in(4);
      terms.shared = !job.is_throttle;
      if (job.is_throttle) spec.owner.clear();
      break;
    case 2:
      terms.name = "deploy";
      job.newest = dice_.one_in(3) ? wire::Newest::preempt : wire::Newest::supersede;
      if (spec.tries_once()) spec.timeout.reset();
      if (dice_.one_in(4)) spec.also = {"site"};
      break;
    default:
      terms.name = "cron";
      job.once_key = std::to_string(stage_.world.now().time_since_epoch() / 4s);
      job.remember = 1h;
  }
  acquire(spec);
}

void Worker::redefine() {
  wire::Definition definition;
  if (!dice_.one_in(5)) definition.limit = 1 + dice_.below(largest_pool);
  for (std::size_t first = dice_.below(3); first != 0 && definition.items.size() < definition.limit;)
    definition.items.push_back(std::to_string(first + definition.items.size()));  // They overlap the numbers.
  definition.bounds_queue = dice_.one_in(3);
  definition.max_waiters = definition.bounds_queue ? dice_.below(2) : 0;
  await(client_.group().request(wire::Define{defined_pool, 0, definition}), "define",
        [this](const client::Outcome& outcome) { stage_.log.count(Path::redefinition, !outcome.error); });
}

void Worker::define_rate() {
  await(client_.group().request(wire::Define{"api", 0, {.rate = stage_.plan.rate}}), "define",
        [this](const client::Outcome& outcome) { stage_.is_rate_defined |= !outcome.error; });
}

bool Worker::has_operators() const { return stage_.plan.jobs && stage_.plan.faults % 3 != 0; }

void Worker::intervene() {
  if (dice_.one_in(4)) {
    Maintenance::begin(stage_);
    return think();
  }
  wire::Revoke request{.name = dice_.among({"a", "b"}), .waiter = "client" + std::to_string(dice_.below(8))};
  if (const Hold* hold = dice_.one_in(4) ? nullptr : stage_.holds.choose_to_revoke(dice_.below(64)))
    request = {.name = hold->name, .token = hold->token, .grace = dice_.one_in(3) ? 0us : dice_.up_to(8s)};
  await(client_.group().request(request), "revoke");
}

// Once that is confirmed, the token must no longer pass a check.
void Worker::force_free(Entry& entry) {
  const Hold hold = *entry.hold;
  stage_.holds.end(entry.hold);
  entries_.pop_back();
  const wire::Revoke request{.name = hold.name, .token = hold.token, .force = true};
  await(client_.group().request(request), "revoke by force", [=, this](const client::Outcome& revocation) {
    if (revocation.error || revocation.count == 0) return;
    stage_.log.count(Path::forced_revocation);
    await(client_.core().check(hold.name, hold.token), "check", [=, this](const client::Outcome& check) {
      if (!check.error && check.yes && !stage_.holds_forgotten)
        throw Violation("check", hold.describe() + " was confirmed after it was freed by force");
    });
  });
}

// Others must stay out for as long as it was sure of its hold, and for the grace that it is told of.
bool Worker::follow_grace(Entry& entry) {
  if (!has_operators() ||
      (std::exchange(entry.looked_at, stage_.world.now()) == stage_.world.now() && entry.over))
    return false;
  const client::Claim* claim = client_.core().find_hold(entry.id);
  if (claim == nullptr || !claim->grace_ends) return false;
  stage_.log.count(Path::revoked, !entry.over);
  const Duration grace = client_.group().grace(*claim);
  const Time until = stage_.world.now() + std::chrono::floor<Duration>(grace / client_.clock.rate);
  if (grace == Duration{} || until <= entry.hold->until) return true;
  stage_.log.count(Path::grace_kept);
  stage_.holds.extend(entry.hold, until);
  return true;
}

Time Worker::kept_until(const Entry& entry) const {
  return stage_.holds.may_be_revoked(*entry.hold) ? Time{} : entry.kept_until;
}

void Worker::note_failure(const client::ClaimSpec& spec, const Error& error) {
  stage_.log.count(Path::wait_revoked, error.code() == ErrorCode::revoked);
  stage_.log.count(Path::queue_full, error.code() == ErrorCode::busy && spec.queues());
  if (error.code() == ErrorCode::already_done) stage_.jobs.skipped(spec.terms.job->once_key);
}

void Worker::note_grant(const client::ClaimSpec& spec, wire::Token token, Time earliest) {
  const wire::JobTerms& job = *spec.terms.job;
  if (spec.runs_once()) stage_.jobs.started(job.once_key, stage_.holds_forgotten || !promised_ ? 0 : token);
  if (spec.terms.name != "api" || !promised_ || stage_.holds_forgotten) return;
  stage_.log.count(Path::defined_rate, job.rate != stage_.plan.rate);
  stage_.jobs.granted_under(stage_.plan.rate, earliest, stage_.world.now());
}

wire::Slots Worker::slots_of(const client::ClaimSpec& spec, const client::Outcome& outcome) {
  if (!spec.is_permit()) return {};
  wire::Slots slots = spec.detached ? outcome.slots : client_.core().find_hold(outcome.call)->slots;
  if (std::set(slots.begin(), slots.end()).size() != std::max(spec.terms.job->permits, 1U))
    throw Violation("slots", fmt::format("{} was given {} slots", name_, slots.size()));
  return slots;
}

void Worker::finish_once(Entry& entry) {
  const std::string key = std::exchange(entry.once_key, {});
  entry.is_plain = false;
  stage_.jobs.finished(key);
  await(client_.core().mark_done(entry.id), "mark_done",
        [this, key, token = entry.hold->token](const client::Outcome& outcome) {
          if (!outcome.error && promised_) stage_.jobs.confirmed(key, token);
          release();
        });
}

void Worker::make_repeatable(client::ClaimSpec& spec) {
  spec.terms.revision = wire::Revision::release_0_2;
  spec.terms.job.edit().repeatable = true;
  spec.terms.handle = hash_of({name_, std::to_string(stage_.world.now().time_since_epoch().count())});
}

// A repeat gets the same hold while that lasts. After that it is a new acquire, which the old token must not
// reach.
void Worker::repeat(Entry& entry) {
  client::ClaimSpec spec = *entry.repeatable;
  spec.timeout = 0us;
  spec.poll = {};
  const Time until = stage_.world.now() + client::less_drift(spec.terms.ttl);
  await(client_.ask(spec), "acquire again", [=, this, &entry](const client::Outcome& outcome) {
    const Hold& hold = *entry.hold;
    if (outcome.error) return;
    if (outcome.token == hold.token) {
      stage_.log.count(Path::repeated_acquire);
      return stage_.holds.extend(entry.hold, std::max(hold.until, until));
    }
    if (hold.promised && !stage_.holds_forgotten && hold.until > stage_.world.now())
      throw Violation("repeat", hold.describe() + " was granted anew while it held");
    const Hold next{hold.client, hold.name, hold.kind, outcome.token, until, promised_, outcome.slots};
    stage_.holds.end(stage_.holds.begin(next, 0), until);
    release();
  });
}

// Its caller gives up unnoticed, as behind a load balancer, and tries again at whichever worker is next free.
void Worker::hang_up_later(const client::ClaimSpec& spec) {
  stage_.world.later(dice_.skewed(100ms), [=, this, call = call_] {
    if (call_ != call) return;
    say("has lost its caller");
    then_ = {};
    stage_.order.failed(client_.machine(), call);
    stage_.orphaned_repeatable = spec;
  });
}

// It takes the place of the first request, or its grant, so its order is not checked.
void Worker::take_over_repeat() {
  const client::ClaimSpec spec = *std::exchange(stage_.orphaned_repeatable, std::nullopt);
  stage_.log.count(Path::repeat_taken_over);
  await_grant(client_.ask(spec), spec);
  wait_kind_ = WaitKind::repeat;
}

// No conflicting hold may have come and gone while it changed hands.
void Worker::check_unbroken(const Hold& hold) const {
  if (hold.promised && !stage_.holds_forgotten && hold.until > stage_.world.now() &&
      stage_.holds.floor(hold.name, hold.kind) > hold.token) {
    throw Violation("adoption", hold.describe() + " changed hands after its lock had passed on");
  }
}

void Worker::adopt(Entry& entry) {
  const bool is_sure =
      entry.hold->until > stage_.world.now() + 2s && stage_.plan.gentle && entry.hold->name != "deploy";
  stage_.holds.extend(entry.hold, std::min(entry.hold->until, stage_.world.now()));  // A failure may free it.
  client::ClaimSpec spec{{.handle = entry.handle, .revision = wire::Revision::release_0_2}};
  spec.terms.job.edit().adopts = true;
  await(client_.ask(spec), "adopt", [=, this, &entry](const client::Outcome& outcome) {
    if (outcome.error && is_sure && !stage_.holds.may_be_revoked(*entry.hold))
      throw Violation("adoption", entry.hold->describe() + " could not be adopted");
    if (outcome.error) return release();
    stage_.log.count(Path::adoption);
    const client::Claim* held = client_.core().find_hold(outcome.call);
    if (outcome.token != entry.hold->token || held->slots != entry.hold->slots)
      throw Violation("adoption", entry.hold->describe() + " was adopted with another token or slot");
    const std::optional<Time> until = client_.held_until(outcome.call);
    entry = {.id = outcome.call,
             .hold = entry.hold,
             .is_plain = false,
             .over = !until,
             .kept_until = entry.kept_until};
    stage_.holds.extend(entry.hold, until.value_or(Time{}));
    check_unbroken(*entry.hold);
    if (dice_.one_in(2)) return;
    await(client_.group().request(wire::RenewDetached{spec.terms.handle}), "renew_detached",
          [this, hold = entry.hold](const client::Outcome& renewal) {
            if (!renewal.error && !stage_.holds_forgotten)
              throw Violation("adoption", hold->describe() + " is still reached by its handle");
          });
  });
}

void Worker::detach(Entry& entry) {
  const Duration ttl = dice_.between(20ms, 3s);
  const Time until = stage_.world.now() + client::less_drift(ttl);
  stage_.holds.extend(entry.hold, std::min(entry.hold->until, until));
  entry.is_being_detached = true;
  await(client_.core().detach(entry.id, ttl), "detach", [=, this, &entry](const client::Outcome& outcome) {
    if (outcome.error) return release();
    stage_.log.count(Path::detachment);
    client_.release(entry.id);
    entry = {.hold = entry.hold,
             .has_ttl = true,
             .kept_until = entry.kept_until,
             .handle = outcome.handle,
             .detached_ttl = ttl};
    stage_.holds.extend(entry.hold, until);
    check_unbroken(*entry.hold);
  });
}

}  // namespace baton::sim

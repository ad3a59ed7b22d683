#include "tests/sim/worker.h"

#include "tests/sim/describe.h"

namespace baton::sim {
namespace {

// A clock reads whole microseconds.
constexpr Duration rounding = 3us;

}  // namespace

Worker::Worker(Stage& stage, test::FakeClient& client, std::size_t number, bool promised)
    : stage_(stage),
      dice_(stage.dice),
      client_(client),
      name_(fmt::format("{}.{}", name_of(client.machine()), number)),
      promised_(promised) {
  think();
}

std::string Worker::describe() const { return name_ + (call_ != 0 ? " waits for " + doing_ : " is idle"); }

void Worker::say(std::string_view what) { stage_.log.say("{} {}", name_, what); }

void Worker::think() {
  if (std::exchange(is_thinking_, true)) return;
  stage_.world.later(dice_.skewed(stage_.winding_down ? 20ms : 2 * stage_.plan.think_time), [this] {
    is_thinking_ = false;
    act();
  });
}

void Worker::act() {
  if (done_) return;
  if (client_.frozen) return stage_.world.later(dice_.up_to(100ms), [this] { act(); });
  if (stage_.winding_down && !entries_.empty()) return release();
  if (stage_.winding_down) {
    done_ = had_last_turn_;
    if (!done_) acquire({{dice_.among({"a", "b"})}, name_});
    return;
  }
  if (has_operators() && dice_.one_in(8)) return intervene();
  if (!entries_.empty()) return use(entries_.back());
  if (stage_.plan.token_leaps && dice_.one_in(8)) return leap();
  if (stage_.orphaned_repeatable) return take_over_repeat();
  if (stage_.plan.two_waits && dice_.one_in(2)) return wait_for_two();
  if (stage_.plan.jobs && !dice_.one_in(3)) return start_job();
  acquire(random_spec());
}

void Worker::await(wire::Id call, std::string_view what, Then then) {
  call_ = call;
  doing_ = what;
  wait_kind_ = WaitKind::ordinary;
  then_ = std::move(then);
  stage_.log.say("{} calls {} (#{})", name_, what, call);
}

void Worker::notice_losses() {
  for (Entry& entry : entries_) refresh(entry);
}

void Worker::take_outcome() {
  const auto ended = client_.outcomes.extract(call_);
  if (ended.empty()) return;
  const client::Outcome& outcome = ended.mapped();
  if (outcome.error) {
    stage_.log.say("{} #{} fails: {}", name_, call_, outcome.error->what());
    // A group takes up new options only when it has heard from every member.
    const bool is_early =
        std::string_view(outcome.error->what()).find("every member must") != std::string::npos;
    if (outcome.error->code() == ErrorCode::protocol && !is_early)
      throw Violation("protocol", outcome.error->what());
  } else {
    stage_.log.say("{} #{} gives {}", name_, call_, outcome.token);
  }
  call_ = 0;
  if (const Then then = std::exchange(then_, {})) then(outcome);
  if (call_ == 0) think();
}

void Worker::refresh(Entry& entry) {
  if (entry.handle || entry.is_being_detached) return;
  const Time now = stage_.world.now();
  const Hold& hold = *entry.hold;
  if (const std::optional<Time> until = client_.held_until(entry.id)) {
    if (entry.over || hold.until + rounding < now)
      throw Violation("exclusion", hold.describe() + " was over, and is held again");
    return stage_.holds.extend(entry.hold, *until);
  }
  if (follow_grace(entry)) entry.over = true;
  if (std::exchange(entry.over, true)) return;
  // Others must stay out while it stops, for as long as it was sure of its hold.
  if (const client::Claim* claim = client_.core().find_hold(entry.id);
      claim != nullptr && claim->is_preempted) {
    say("is preempted on " + hold.name);
    return stage_.log.count(Path::preempted);
  }
  say("has lost " + hold.name);
  stage_.log.count(Path::hold_lost);
  const bool early = hold.until > now + rounding && !stage_.may_lose_early(hold.client);
  if (promised_ && (early || (stage_.plan.gentle && !entry.has_ttl))) {
    throw Violation("survival", hold.describe() + (early ? " was lost within its lease"
                                                         : " was lost in an outage that its lease covers"));
  }
  stage_.holds.stop_work(entry.hold, std::max(now, kept_until(entry)));
}

void Worker::take_one_more_turn() {
  done_ = had_last_turn_ = false;
  think();
}

void Worker::die() {
  done_ = true;
  for (const Entry& entry : std::exchange(entries_, {}))
    stage_.holds.end(entry.hold, entry.handle ? entry.hold->until : kept_until(entry));
  stage_.order.failed(client_.machine(), call_);
  call_ = 0;
  then_ = {};
}

client::ClaimSpec Worker::random_spec() {
  const Plan& plan = stage_.plan;
  client::ClaimSpec spec{{std::string(1, static_cast<char>('a' + dice_.below(plan.names)))}, name_};
  wire::Terms& terms = spec.terms;
  terms.shared = dice_.one_in(3);
  if (plan.ttls && dice_.one_in(3)) terms.ttl = 20ms + dice_.up_to(dice_.one_in(2) ? 300ms : 3s);
  if (dice_.one_in(4)) spec.timeout = dice_.one_in(3) ? 0us : dice_.skewed(2s);
  if (dice_.one_in(10)) spec = {terms, name_, false, dice_.up_to(2s), dice_.between(50ms, 300ms), 0.2};
  if (plan.deployment.majority) return spec;
  const int priority = plan.jobs ? dice_.among({0, 0, -1, 7}) : 0;
  if (dice_.one_in(6)) {
    terms = {.name = "pool", .ttl = terms.ttl, .limit = dice_.one_in(15) ? 3U : 2U};
  } else if (dice_.one_in(6)) {
    spec.also = {terms.name == "b" ? "a" : "b"};
  }
  if (plan.stored_holds && dice_.one_in(6)) {
    terms.min_hold = dice_.up_to(dice_.one_in(2) ? 300ms : 2s) + 1ms;
  } else if (plan.stored_holds && spec.also.empty() && dice_.one_in(5)) {
    terms.ttl = dice_.between(100ms, 3s);
    spec.detached = true;
    spec.owner.clear();
    if (plan.jobs && dice_.one_in(2)) make_repeatable(spec);
  }
  if (priority != 0) {
    terms.revision = wire::Revision::release_0_2;
    terms.job.edit().priority = priority;
  }
  return spec;
}

void Worker::acquire(const client::ClaimSpec& spec) {
  const wire::Id call = client_.ask(spec);
  await_grant(call, spec);
  if (!stage_.plan.deployment.majority) stage_.order.asked(client_.machine(), call, spec);
  if (is_repeatable(spec.terms) && dice_.one_in(2)) return hang_up_later(spec);
  if (stage_.winding_down || !dice_.one_in(10)) return;
  stage_.world.later(dice_.skewed(1s), [this, call] {
    if (client_.frozen || call_ != call) return;
    say("cancels");
    client_.core().cancel(call);
  });
}

// Through gentle faults, a wait ends without a grant only for a reason of its caller's own.
void Worker::check_reason(const client::ClaimSpec& spec, const Error& error) const {
  using enum ErrorCode;
  const ErrorCode code = error.code();
  const bool is_own =
      code == cancelled || (code == invalid_argument && spec.terms.limit != 0) ||
      ((code == busy || code == invalid_argument) && spec.terms.name == defined_pool) ||
      (code == superseded && (spec.newest_wins() || wait_kind_ == WaitKind::repeat)) ||
      (code == already_done && spec.runs_once()) || (code == deadlock && !entries_.empty()) ||
      (code == lost && spec.terms.ttl != Duration{}) ||
      (has_operators() && (code == revoked || (code == lost && wait_kind_ == WaitKind::sleep))) ||
      (code == lost && wait_kind_ == WaitKind::released_sleep);
  if (!is_own && !spec.timeout) throw Violation("liveness", name_ + " was turned away: " + error.what());
}

void Worker::await_grant(wire::Id call, const client::ClaimSpec& spec) {
  const Kind kind = kind_of(spec.terms);
  std::vector<std::pair<std::string, wire::Token>> floors{{spec.terms.name, 0}};
  for (const std::string& name : spec.also) floors.emplace_back(name, 0);
  for (auto& [name, floor] : floors) floor = stage_.holds.floor(name, kind);
  // What the broker times from its grant lasts at least that long from the asking.
  const Time asked_at = stage_.world.now();
  const auto surely = [asked_at](Duration span) { return asked_at + client::less_drift(span); };
  const std::string what = !stage_.log.shows(Detail::events)
                               ? "a lock"
                               : fmt::format("acquire {}{}{}", sim::describe(spec.terms),
                                             spec.also.empty() ? "" : " and " + spec.also.front(),
                                             spec.detached ? ", detached" : "");
  await(call, what, [=, this, is_last = stage_.winding_down](const client::Outcome& outcome) {
    if (outcome.error && stage_.plan.gentle) check_reason(spec, *outcome.error);
    if (outcome.error) note_failure(spec, *outcome.error);
    if (outcome.error) return stage_.order.failed(client_.machine(), call);
    // A repeat may be told of a grant from before the pause.
    if (wait_kind_ != WaitKind::repeat)
      stage_.jobs.granted(spec, asked_at, stage_.world.now(), stage_.holds_forgotten);
    note_grant(spec, outcome.token, stage_.order.granted(client_.machine(), call, outcome.token));
    stage_.log.count(Path::grant);
    had_last_turn_ = is_last;
    const wire::Terms& terms = spec.terms;
    if (terms.job->is_throttle) return;
    for (wire::Id id = call; const auto& [name, floor] : floors) {
      const std::optional<Time> until = spec.detached ? surely(terms.ttl) : client_.held_until(id);
      stage_.log.count(Path::late_grant, !until);
      const Hold hold{client_.machine(),      name, kind, outcome.token, until.value_or(Time{}), promised_,
                      slots_of(spec, outcome)};
      entries_.push_back({id++, stage_.holds.begin(hold, floor), terms.ttl != Duration{},
                          terms.min_hold == Duration{} && (name.size() == 1 || name == "pool"), !until,
                          until ? surely(terms.min_hold) : Time{}, outcome.handle, terms.ttl,
                          terms.job->once_key, is_repeatable(terms) ? std::optional(spec) : std::nullopt});
    }
  });
}

}  // namespace baton::sim

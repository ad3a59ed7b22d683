// When faults strike, and those of the brokers' machines.
#include "tests/sim/faults.h"

namespace baton::sim {

using test::FakeBroker;

Faults::Faults(Stage& stage, Crowd& crowd)
    : stage_(stage),
      dice_(stage.dice),
      world_(stage.world),
      crowd_(crowd),
      operator_(world_.add_client(stage.plan.deployment.cap)) {}

void Faults::begin() {
  stage_.network.stormy = true;
  stop_at_ = world_.now() + stage_.plan.length;
  strike_later(dice_.up_to(stage_.plan.gentle ? 3s : stage_.plan.fault_gap));
  if (stage_.plan.gentle) return;
  stage_.network.on_delicate_step = [this](test::Machine who) {
    if (!dice_.one_in(6)) return;
    world_.later(dice_.skewed(100ms),
                 [this, who] { strike(dice_.one_in(3) ? victim() : world_.brokers[who.index]); });
  };
}

void Faults::end() {
  stage_.log.say("== the faults stop");
  stage_.network.stormy = false;
  while (!mends_.empty()) mends_.extract(mends_.begin()).mapped()();
}

void Faults::strike_later(Duration after) {
  world_.later(after, [this] {
    if (!stage_.network.stormy) return;
    // A gentle fault waits until the last is over, and every lease is fresh again.
    if (stage_.plan.gentle) return strike_later(strike_gently() + 2500ms);
    strike(victim());
    strike_later(dice_.up_to(stage_.plan.fault_gap));
  });
}

void Faults::strike(FakeBroker& node) {
  using Fault = void (Faults::*)(FakeBroker&);
  if (stage_.plan.changes && stage_.network.stormy && dice_.one_in(3))
    return dice_.one_in(4) ? edit_flags(node) : reconfigure(node);
  static constexpr std::array<Fault, 19> kinds{
      &Faults::crash,       &Faults::crash,         &Faults::stop,           &Faults::wipe,
      &Faults::pause,       &Faults::spoil_disk,    &Faults::switch_over,    &Faults::jump_wall_clock,
      &Faults::isolate,     &Faults::split,         &Faults::cut_link,       &Faults::cut_link,
      &Faults::slow_link,   &Faults::upset_arbiter, &Faults::disturb_client, &Faults::disturb_client,
      &Faults::copy_folder, &Faults::move_folder,   &Faults::hide_drop};
  const std::size_t kind = dice_.below(kinds.size());
  if (stage_.network.stormy && (stage_.plan.faults >> kind & 1) != 0) (this->*kinds.at(kind))(node);
}

// Returns how long it lasts. In a group that may be longer than any lease, so only a failover saves the
// holds.
Duration Faults::strike_gently() {
  if (stage_.relay != nullptr && dice_.one_in(3)) {
    restart_relay(dice_.up_to(1s));
    return 1s;
  }
  if (stage_.plan.changes && dice_.one_in(2)) return reconfigure_gently();
  FakeBroker& node = victim();
  const Duration length = dice_.up_to(stage_.plan.is_group() ? 6s : 800ms);
  switch (stage_.plan.is_group() ? dice_.below(5) : 0) {
    case 0: {
      // With no arbiter, a primary that is back before the failover waits longer than these leases last.
      const Duration least = stage_.plan.lacks_arbiter() ? 1500ms : 0ms;
      if (world_.now() + least > stop_at_) return {};
      const Duration downtime = least + length;
      crash(node, downtime, dice_.one_in(2));
      return downtime;
    }
    case 1:
      set(node.frozen, length, name_of(node.machine()) + " is paused");
      return length;
    case 2:
      isolate(node, 3, length);
      return length;
    case 3:
      stop(node);
      return 1500ms;
    default:
      switch_over(node);
      return {};
  }
}

void Faults::lose_one_machine() {
  if (stage_.plan.has_arbiter() && dice_.one_in(3))
    return set(world_.arbiters[arbiter_in_use(world_.primary())].down, 1h, "the arbiter is down");
  crash(victim(), 1h, false);
}

// Most often the primary.
FakeBroker& Faults::victim() {
  for (FakeBroker& node : world_.brokers) {
    if (stage_.plan.is_group() && node.report().primary && dice_.one_in(2)) return node;
  }
  return dice_.among(world_.brokers);
}

// Around every timeout that there is.
Duration Faults::span() {
  return dice_.one_in(3) ? dice_.skewed(1s) : dice_.up_to(dice_.one_in(2) ? 2500ms : 7s);
}

void Faults::mend_after(Duration span, std::function<void()> mend) {
  mends_[++last_mend_] = std::move(mend);
  world_.later(span, [this, id = last_mend_] {
    if (const auto due = mends_.extract(id)) due.mapped()();
  });
}

void Faults::set(bool& fault, Duration span, std::string what) {
  if (std::exchange(fault, true)) return;
  stage_.log.say("== {} for {}", what, format_duration(span));
  mend_after(span, [&fault] { fault = false; });
}

void Faults::crash(FakeBroker& node) {
  const Duration downtime = dice_.one_in(2) ? dice_.skewed(500ms) : span();
  crash(node, downtime, dice_.one_in(3));
}

void Faults::crash(FakeBroker& node, Duration downtime, bool power_cut) {
  if (!node.replica) return;
  stage_.log.say("== {} {}", name_of(node.machine()), power_cut ? "loses power" : "crashes");
  stage_.log.count(Path::writes_lost, !node.unwritten.empty());
  power_cut ? world_.cut_power(node) : world_.crash(node);
  mend_after(downtime, [this, &node, power_cut] {
    if (power_cut && !node.replica) world_.reboot(node, Time(dice_.between(20s, 200h)));
    start(node);
  });
}

void Faults::start(FakeBroker& node) {
  if (node.replica) return;
  stage_.log.say("== {} starts", name_of(node.machine()));
  if (node.disk.ledger.group.epoch.number == 0) set_wall_clock_right(node);
  // With no peers, an empty folder is a new broker, and a copy passes for its original.
  const bool needs_peers =
      node.disk.ledger.group.epoch.number == 0 || node.disk.origin != broker::Origin::home;
  if (stage_.plan.is_group() && node.config.peers.empty() && needs_peers)
    world_.set_flags(node, usual_arbiter(stage_.plan));
  world_.start(node);
}

void Faults::stop(FakeBroker& node) {
  if (!node.replica) return;
  stage_.log.say("== {} is told to stop", name_of(node.machine()));
  world_.stop(node);
  mend_after(dice_.between(1100ms, 1500ms), [this, &node, process = node.config.process] {
    if (node.config.process != process) return;
    world_.crash(node);
    start(node);
  });
}

// Never a group's last. Nor one whose copy is about, which could then pass for the original that has moved.
bool Faults::may_destroy_folder(const FakeBroker& node) const {
  return copy_ == nullptr && std::ranges::any_of(world_.brokers, [&node](const FakeBroker& other) {
           return &other != &node && other.disk.ledger.group.epoch.number != 0;
         });
}

// Of a majority's folders, only one.
void Faults::wipe(FakeBroker& node) {
  if (!node.replica || !may_destroy_folder(node)) return;
  if (stage_.plan.deployment.majority && std::exchange(stage_.holds_forgotten, true)) return;
  stage_.log.say("== {} is wiped", name_of(node.machine()));
  folders_touched_ = true;
  highest_ceiling_ = std::max(highest_ceiling_, node.disk.ledger.group.ceiling);
  world_.wipe(node);
  mend_after(dice_.skewed(2s), [this, &node] {
    if (!stage_.plan.deployment.majority || !stage_.network.stormy || dice_.one_in(2)) return start(node);
    stage_.log.say("== its cap is lowered for one run");
    node.config.limits.session_timeout = 100ms;
    start(node);
    node.config.limits.session_timeout = stage_.plan.deployment.cap;
    mend_after(50ms, [this, &node] {
      world_.crash(node);
      start(node);
    });
  });
}

void Faults::copy_folder(FakeBroker& node) {
  const FakeBroker& from = victim();
  if (!stage_.plan.is_group() || &from == &node || from.disk.ledger.group.epoch.number == 0 ||
      !may_destroy_folder(node)) {
    return;
  }
  stage_.log.say("== {} gets a copy of the folder of {}", name_of(node.machine()), name_of(from.machine()));
  folders_touched_ = true;
  copy_ = &node;
  highest_ceiling_ = std::max(highest_ceiling_, node.disk.ledger.group.ceiling);
  // A cloned disk looks no different from one that was moved.
  world_.copy_folder(from, node, dice_.among({broker::Origin::copied, broker::Origin::moved}));
  mend_after(span(), [this, &node] { start(node); });
}

void Faults::move_folder(FakeBroker& node) {
  if (!dice_.one_in(2)) return;
  stage_.log.say("== the folder of {} is moved", name_of(node.machine()));
  folders_touched_ = true;
  world_.move_folder(node);
  mend_after(dice_.skewed(2s), [this, &node] { start(node); });
}

void Faults::pause(FakeBroker& node) {
  if (!node.replica) return;
  set(node.frozen, span(), name_of(node.machine()) + " is paused");
  node.reads_late = dice_.one_in(2);
}

void Faults::spoil_disk(FakeBroker& node) {
  const bool full = dice_.one_in(2);
  set(full ? node.disk_full : node.disk_stalled, span(),
      name_of(node.machine()) + (full ? " has a full disk" : " has a stalled disk"));
}

void Faults::jump_wall_clock(FakeBroker& node) {
  if (node.disk.ledger.group.epoch.number == 0 || stage_.plan.lacks_arbiter()) return;
  node.wall_clock_error = dice_.up_to(1h) - 30min;
  stage_.log.say("== the wall clock of {} jumps", name_of(node.machine()));
}

// Tokens rise past a wiped voter or a forced takeover only if the wall clock has kept ahead of them.
void Faults::set_wall_clock_right(FakeBroker& node) {
  if (stage_.plan.lacks_arbiter()) return;  // There, they are always right.
  for (const FakeBroker& other : world_.brokers)
    highest_ceiling_ = std::max(highest_ceiling_, other.disk.ledger.group.ceiling);
  node.wall_clock_error = std::max(Duration(highest_ceiling_) + 10s - world_.wall_clock(), 0us);
}

void Faults::switch_over(FakeBroker& node) {
  if (!stage_.plan.is_group()) return;
  stage_.log.say("== an operator asks for a switchover");
  operator_.group().query(wire::Switchover{0, node.report().epoch.number});
}

// A founder that wins the record, stores nothing and then moves leaves a record that names nobody.
bool Faults::rename_unborn_group() {
  const auto is_told_to = [](const FakeBroker& node) {
    return node.notes("the arbiter has a record already");
  };
  if (stage_.plan.changes || !std::ranges::all_of(world_.brokers, is_told_to)) return false;
  for (FakeBroker& node : world_.brokers) restart_with_flags(node, "witness://fresh");
  return true;
}

void Faults::force_if_needed() {
  if (stage_.plan.changes) reunite();
  const auto is_primary = [](const FakeBroker& node) {
    return node.report().primary && !(node.notes("cannot commit") && node.notes("has lost its record"));
  };
  const bool is_led = std::ranges::any_of(world_.brokers, is_primary);
  leaderless_since_ = is_led ? never : std::min(leaderless_since_, world_.now());
  // Until the last late swap has landed.
  if (is_led || world_.now() < leaderless_since_ + 8s || !stage_.plan.is_group()) return;
  if (rename_unborn_group()) return;
  const auto may_lead = [this](const FakeBroker& node) {
    return world_.arbiter.record.names(node.disk.broker);
  };
  const bool needs_no_force = !stage_.plan.changes && (world_.arbiter.record.empty() ||
                                                       std::ranges::any_of(world_.brokers, may_lead));
  if (stage_.plan.has_arbiter() && (!folders_touched_ || needs_no_force)) return;
  FakeBroker& node = dice_.among(world_.brokers);
  if (!std::ranges::any_of(world_.brokers, [](const auto& one) { return one.notes("promote --force"); }))
    return;
  stage_.log.say("== an operator forces {} to take over", name_of(node.machine()));
  stage_.holds_forgotten = true;
  set_wall_clock_right(node);
  world_.inject(operator_, wire::Promote{0, node.report().epoch.number}, node.index);
}

}  // namespace baton::sim

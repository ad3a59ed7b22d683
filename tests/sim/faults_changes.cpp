// An operator's changes to the group, made amid the other faults, and slips with its flags.
#include "tests/sim/faults.h"

namespace baton::sim {

using test::FakeBroker;

void Faults::reconfigure(FakeBroker& node) {
  const std::string arbiter = dice_.one_in(4) ? "" : any_arbiter(stage_.plan, dice_);
  if (node.config.peers.empty()) return restart_with_flags(node, any_arbiter(stage_.plan, dice_));
  stage_.log.say("== an operator asks {} for {}", name_of(node.machine()),
                 arbiter.empty() ? "--alone" : arbiter);
  // The number is apart from those of the client's own calls.
  world_.inject(operator_, wire::Reconfigure{++orders_ << 32, arbiter, node.report().changes}, node.index);
}

Duration Faults::reconfigure_gently() {
  const std::string arbiter = any_arbiter(stage_.plan, dice_);
  const bool goes_alone_first = dice_.one_in(3);
  stage_.log.say("== an operator asks for {}{}", goes_alone_first ? "--alone, and then " : "", arbiter);
  const auto order = [this](const std::string& target) {
    std::uint64_t changes = 0;
    for (const FakeBroker& node : world_.brokers) changes = std::max(changes, node.report().changes);
    operator_.group().query(wire::Reconfigure{0, target, changes});
  };
  if (goes_alone_first) order("");
  world_.later(500ms, [order, arbiter] { order(arbiter); });
  return 1s;
}

// The flag may be the right one, an outdated one or a wrong one. A wrong one is corrected later.
void Faults::edit_flags(FakeBroker& node) {
  if (!node.replica || node.disk.ledger.group.epoch.number == 0) return;
  restart_with_flags(node, dice_.one_in(4) ? "" : any_arbiter(stage_.plan, dice_));
}

void Faults::restart_with_flags(FakeBroker& node, const std::string& arbiter) {
  stage_.log.say("== {} is restarted with {}", name_of(node.machine()),
                 arbiter.empty() ? "no peers" : arbiter);
  world_.crash(node);
  world_.set_flags(node, arbiter);
  start(node);
}

// It does what the notes ask for: it corrects flags, empties folders, brings removed members back, and
// repeats a refused change that has replaced the record at the right arbiter.
void Faults::reunite() {
  const auto rank = [](const FakeBroker& node) { return node.disk.membership.arrangement.rank(); };
  const broker::Arrangement last =
      std::ranges::max_element(world_.brokers, {}, rank)->disk.membership.arrangement;
  std::string right = last.arbiter.text.empty() ? usual_arbiter(stage_.plan) : last.arbiter.text;
  // A lone broker may not go back to an arbiter at which a standby won a later epoch just before its pledge.
  const auto is_barred = [&](const FakeBroker& node) {
    const bool is_lone = node.report().primary || node.disk.broker == last.opening.primary;
    return is_lone && node.report().epoch.number < world_.arbiters[right].record.epoch.number;
  };
  if (last.alone && std::ranges::any_of(world_.brokers, is_barred)) right = "witness://fresh";
  const broker::Roster& record = world_.arbiters[right].record;
  const bool is_replaced = !record.empty() && record.series() != last.opening.series();
  for (FakeBroker& node : world_.brokers) {
    if (!node.replica) continue;
    const bool is_copy = node.notes("has data of its own") || node.notes("if this is the only one in use");
    const bool is_named = std::ranges::any_of(world_.brokers, [&node](const FakeBroker& other) {
      return other.notes(name_of(node.machine()) + " has a change that a forced promotion has overruled");
    });
    if ((&node == copy_ && is_copy) || is_named || node.notes("empty this broker's data folder")) {
      stage_.log.say("== an operator empties the folder of {}", name_of(node.machine()));
      world_.wipe(node);
      return start(node);
    }
    const bool is_overruled =
        std::ranges::count(node.disk.membership.outdated_flags, node.config.arbiter.text) != 0;
    if (node.config.arbiter.text != right && (node.config.peers.empty() || !is_overruled)) {
      restart_with_flags(node, right);
    } else if ((node.report().primary && last.alone) || (is_replaced && node.notes("has lost its record"))) {
      world_.inject(operator_, wire::Reconfigure{++orders_ << 32, right, node.report().changes}, node.index);
    }
  }
}

}  // namespace baton::sim

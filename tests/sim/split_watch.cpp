#include "tests/sim/split_watch.h"

namespace baton::sim {

SplitWatch::SplitWatch(Stage& stage) : stage_(stage) {
  if (!stage.plan.lacks_arbiter()) return;
  stage.network.on_logged = [this](test::Machine who, std::string_view line) {
    if (who.kind == test::Machine::broker) read(stage_.world.brokers[who.index], line);
  };
}

void SplitWatch::read(const test::FakeBroker& node, std::string_view line) {
  if (line.starts_with("no longer primary")) leading_.at(node.index) = 0;
  constexpr std::string_view opening = "primary in epoch ";
  if (!line.starts_with(opening)) return;
  leading_.at(node.index) = node.config.process;
  if (!stage_.plan.gentle && node.notes("without being in sync")) stage_.holds_forgotten = true;
  const test::FakeBroker& other = stage_.world.brokers[1 - node.index];
  // The other side may have ended already, and left only clients that have seen its later epoch.
  const std::uint64_t epoch = std::stoull(std::string(line.substr(opening.size())));
  const bool is_behind = epoch < newest_epoch_;
  newest_epoch_ = std::max(newest_epoch_, epoch);
  const bool is_beside = other.replica && leading_.at(other.index) == other.config.process;
  const std::uint64_t other_epoch = other.disk.ledger.group.epoch.number;
  const bool is_newest_folder_lost =
      other_epoch == 0 || (other.disk.origin != broker::Origin::home && other_epoch < newest_epoch_);
  // A late beat from an empty folder can also make each member found a group.
  const bool is_twin = other_epoch != 0 && (epoch == 1 || epoch == other_epoch);
  const bool is_split = is_beside || is_twin || (is_behind && is_newest_folder_lost);
  if (stage_.plan.sound_links || !is_split) return;
  stage_.log.count(Path::split);
  throw Split();
}

}  // namespace baton::sim

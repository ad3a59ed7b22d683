#include "tests/sim/run.h"

#include "tests/sim/slips.h"
#include "tests/sim/split_watch.h"

namespace baton::sim {
namespace {

using test::FakeBroker;

// Several times what the longest chain of timeouts, TTLs and late messages takes.
constexpr Duration patience = 60s;

class Run {
 public:
  explicit Run(Stage& stage) : stage_(stage), world_(stage.world) {}

  void play() {
    start_brokers();
    Crowd crowd(stage_);
    Faults faults(stage_, crowd);
    test::FakeClient& watcher = world_.add_client(stage_.plan.deployment.cap);
    const wire::Id watch = stage_.plan.deployment.majority ? 0 : watcher.group().watches().add("a");
    std::vector<wire::Id> hoard;
    while (hoard.size() < stage_.plan.hoard) hoard.push_back(watcher.ask(std::to_string(hoard.size())));
    faults.begin();
    world_.run_for(stage_.plan.length);
    faults.end();
    if (stage_.plan.is_group() && !stage_.plan.gentle && stage_.dice.one_in(stage_.plan.changes ? 2 : 5))
      play_operator(faults);

    stage_.winding_down = true;
    for (const wire::Id id : hoard) {
      watcher.core().cancel(id);
      watcher.release(id);
    }
    await("liveness", [&] {
      faults.force_if_needed();
      return crowd.stragglers();
    });
    // While the sessions are still open, or their end would hide a hold that nobody knows of.
    await("leak", [&] { return claims_left(); });
    if (watch != 0) await("watch", [&] { return holders_seen(watcher, watch); });
    await_health(faults);
    if (world_.brokers.size() > 1 && stage_.dice.one_in(4)) serve_with_one_machine_gone(crowd, faults);
    for (Crowd::Process* process : crowd.living()) process->client.core().close();
    watcher.core().close();
    await("leak", [&] { return sessions_left(); });
  }

 private:
  void start_brokers() {
    Dice& dice = stage_.dice;
    for (FakeBroker& node : world_.brokers) {
      node.clock.rate = clock_rate(dice);
      node.wall_clock_error = stage_.plan.lacks_arbiter() ? 0us : dice.skewed(2s);
      stage_.log.say("{} has id {} and a clock rate of {}", name_of(node.machine()), node.disk.broker,
                     node.clock.rate);
      if (stage_.plan.starts_lone && node.index == 0) world_.set_flags(node, "");
      world_.start(node);
    }
    if (stage_.plan.starts_lone) return void(world_.primary());
    // At times the faults begin while the group is still being founded, or the voters are young.
    if (!stage_.plan.gentle && dice.one_in(5)) return;
    world_.await_all_in_sync();
    if (stage_.plan.deployment.majority) world_.run_for(stage_.plan.deployment.cap * 11 / 10);
  }

  void await_health(Faults& faults) {
    await("liveness", [&] {
      faults.force_if_needed();
      return members_out_of_sync();
    });
  }

  void play_operator(Faults& faults) {
    world_.run_for(7s);  // Until the last late message has come.
    await_health(faults);
    world_.run_for(stage_.plan.deployment.cap);  // And the wait after a promotion is over.
    if (!stage_.plan.changes) return Slips(stage_, faults).play_one();
    if (stage_.plan.has_arbiter()) Changes(stage_).play_one();
  }

  void serve_with_one_machine_gone(Crowd& crowd, Faults& faults) {
    // Until the last late message has come, and the last young voter has grown old.
    world_.run_for(7s);
    await_health(faults);
    faults.lose_one_machine();
    for (Crowd::Process* process : crowd.living()) {
      for (Worker& worker : process->workers) worker.take_one_more_turn();
    }
    await("liveness", [&] { return crowd.stragglers(); });
    faults.end();
  }

  // Lets time pass until `complaint` has none.
  void await(std::string_view check, const std::function<std::string()>& complaint) {
    const Time end = world_.now() + patience;
    for (std::string text; !(text = complaint()).empty(); world_.run_for(300ms)) {
      if (world_.now() > end)
        throw Violation(check, fmt::format("after {}, {}", format_duration(patience), text));
    }
  }

  [[nodiscard]] std::string claims_left() const {
    for (const FakeBroker& node : world_.brokers) {
      if (const wire::Report report = node.report(); report.holds + report.waits != 0)
        return fmt::format("{} has {} holds and {} waits", name_of(node.machine()), report.holds,
                           report.waits);
    }
    return {};
  }

  std::string holders_seen(test::FakeClient& watcher, wire::Id watch) {
    for (;;) {
      const client::Outcome& change = watcher.await(watcher.group().watches().next(watch, 0us));
      if (change.error) return change.error->what();
      if (change.replies.empty()) return watched_holders_ == 0 ? "" : "a watcher has not seen the lock free";
      watched_holders_ = std::get<wire::Listing>(change.replies.front()).locks.front().claims.size();
    }
  }

  [[nodiscard]] std::string members_out_of_sync() const {
    for (const FakeBroker& node : world_.brokers) {
      if (const wire::Report report = node.report(); !report.primary && !report.in_sync)
        return name_of(node.machine()) + " is neither primary nor in sync";
    }
    return {};
  }

  [[nodiscard]] std::string sessions_left() const {
    for (const FakeBroker& node : world_.brokers) {
      // A late order can remove a member even now, and nothing is mirrored to it after that.
      if (node.disk.membership.removed) continue;
      const broker::Ledger& stored = node.disk.ledger;
      if (node.report().sessions + stored.sessions.size() + stored.claims.size() != 0) {
        return fmt::format("{} has {} sessions, and {} sessions and {} holds on disk",
                           name_of(node.machine()), node.report().sessions, stored.sessions.size(),
                           stored.claims.size());
      }
    }
    return {};
  }

  Stage& stage_;
  test::World& world_;
  SplitWatch split_watch_{stage_};
  std::size_t watched_holders_ = 1;
};

}  // namespace

Result run_seed(std::uint64_t seed, Detail detail) {
  Stage stage(seed, detail);
  Result result{stage.plan.describe()};
  stage.log.say("seed {}: {}", seed, result.plan);
  try {
    Run(stage).play();
  } catch (const Split&) {
    stage.log.say("== the pair has split");
  } catch (const Violation& violation) {
    result.failure = violation.what();
  } catch (const std::exception& error) {
    result.failure = std::string("exception: ") + error.what();
  }
  result.paths = stage.log.counts;
  result.simulated = stage.world.now() - test::world_start;
  return result;
}

}  // namespace baton::sim

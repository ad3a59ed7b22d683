#pragma once

#include "tests/sim/stage.h"

namespace baton::sim {

// An operator who pauses one name for a while, at most once in a run. It has a client of its own, which
// outlives every fault, since the workers may all be waiting for it.
class Maintenance : public std::enable_shared_from_this<Maintenance> {
 public:
  explicit Maintenance(Stage& stage)
      : stage_(stage), client_(stage.world.add_client(stage.plan.deployment.cap)) {}

  static void begin(Stage& stage) {
    if (!stage.jobs.pause.name.empty() || stage.plan.lacks_arbiter()) return;
    stage.jobs.pause.name = stage.dice.among({"a", "b", "api", "deploy", defined_pool});
    std::make_shared<Maintenance>(stage)->pause();
  }

 private:
  void pause() {
    when_done(client_.group().request(wire::Pause{stage_.jobs.pause.name}), [this](bool has_succeeded) {
      if (has_succeeded) stage_.jobs.pause.from = stage_.world.now();
      after(stage_.dice.up_to(4s), [this] {
        stage_.jobs.pause.until = stage_.world.now();
        resume();
      });
    });
  }

  // It goes on until the faults are over, since a late message or a forced takeover can bring the pause back.
  void resume() {
    when_done(client_.group().request(wire::Resume{stage_.jobs.pause.name}), [this](bool has_succeeded) {
      if (!stage_.winding_down) calm_at_ = stage_.world.now() + 8s;
      if (has_succeeded && stage_.winding_down && stage_.world.now() > calm_at_)
        return client_.core().close();
      after(1s, [this] { resume(); });
    });
  }

  void when_done(wire::Id call, const std::function<void(bool)>& then) {
    if (const auto ended = client_.outcomes.extract(call)) return then(!ended.mapped().error);
    after(20ms, [=, this] { when_done(call, then); });
  }

  void after(Duration delay, std::function<void()> step) {
    stage_.world.later(delay, [alive = shared_from_this(), step = std::move(step)] { step(); });
  }

  Stage& stage_;
  test::FakeClient& client_;
  Time calm_at_;
};

}  // namespace baton::sim

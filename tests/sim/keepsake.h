#pragma once

#include "tests/sim/stage.h"

namespace baton::sim {

// A detached hold that outlasts any wait, so that only a broker that knows of it can keep it.
class Keepsake {
 public:
  Keepsake(Stage& stage, test::FakeClient& client) : stage_(stage), client_(client) {}

  void take() {
    const client::Outcome& outcome =
        client_.await(client_.ask({.terms = {"keepsake", 1h}, .detached = true}));
    if (outcome.error) throw Violation("liveness", outcome.error->what());
    handle_ = outcome.handle;
  }

  void check() {
    stage_.world.await_all_in_sync();
    stage_.world.run_for(stage_.plan.deployment.cap * 11 / 10);
    if (client_.error_of(client_.group().request(wire::ReleaseDetached{handle_})))
      throw Violation("survival", "a detached hold was forgotten, though a member had it");
  }

 private:
  Stage& stage_;
  test::FakeClient& client_;
  Secret handle_;
};

}  // namespace baton::sim

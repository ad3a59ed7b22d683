#pragma once

#include "tests/sim/faults.h"
#include "tests/sim/keepsake.h"

namespace baton::sim {

// An operator's mistakes that take several steps. Each begins with a healthy group, and ends with all its
// members running. The crowd works throughout, and no other fault strikes.
class Slips {
 public:
  Slips(Stage& stage, Faults& faults);

  void play_one();

 private:
  void promote_stale_with_lower_cap();
  void promote_anyone_after_lost_record();
  void promote_empty_strangers();
  void start_stale_standby_alone();

  void leave_standbys_behind(const test::FakeBroker& primary);
  void order_promotion(test::FakeBroker& node);
  void start_all();

  Stage& stage_;
  Dice& dice_;
  test::World& world_;
  Faults& faults_;
  test::FakeClient& operator_;
  Keepsake keepsake_{stage_, operator_};
};

}  // namespace baton::sim

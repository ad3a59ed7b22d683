#pragma once

#include "tests/sim/keepsake.h"

namespace baton::sim {

// Each is as --arbiter takes it, or empty for a lone broker.
std::string usual_arbiter(const Plan& plan);
std::string any_arbiter(const Plan& plan, Dice& dice);
std::string arbiter_in_use(const test::FakeBroker& node);

// An operator's routine changes, with one crash at a random moment of each. They begin and end with a healthy
// group, and must need no force. The crowd works throughout, and no other fault strikes.
class Changes {
 public:
  explicit Changes(Stage& stage);

  void play_one();

 private:
  void replace_lost_arbiter();
  void move_to_another_arbiter();
  void go_alone_and_back();

  void crash_something_soon(const std::string& new_arbiter);
  void change_to(const std::string& arbiter);

  Stage& stage_;
  Dice& dice_;
  test::World& world_;
  test::FakeClient& operator_;
  Keepsake keepsake_{stage_, operator_};
};

}  // namespace baton::sim

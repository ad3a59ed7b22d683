#pragma once

#include "tests/sim/changes.h"
#include "tests/sim/crowd.h"

namespace baton::sim {

// Breaks things at random, and mends each a while later. It keeps to what the promise assumes.
class Faults {
 public:
  Faults(Stage& stage, Crowd& crowd);

  void begin();
  void end();

  // Until end().
  void lose_one_machine();

  // What an operator does about a group that cannot get a primary by itself, if it has come to that.
  void force_if_needed();

  void set_wall_clock_right(test::FakeBroker& node);

 private:
  void strike_later(Duration after);
  void strike(test::FakeBroker& node);
  Duration strike_gently();
  void mend_after(Duration span, std::function<void()> mend);
  Duration span();
  test::FakeBroker& victim();
  std::vector<test::Machine> machines();

  void crash(test::FakeBroker& node);
  void crash(test::FakeBroker& node, Duration downtime, bool power_cut);
  void stop(test::FakeBroker& node);
  void wipe(test::FakeBroker& node);
  void copy_folder(test::FakeBroker& node);
  void move_folder(test::FakeBroker& node);
  void pause(test::FakeBroker& node);
  void spoil_disk(test::FakeBroker& node);
  void jump_wall_clock(test::FakeBroker& node);
  void switch_over(test::FakeBroker& node);
  void isolate(test::FakeBroker& node);
  void isolate(test::FakeBroker& node, std::uint64_t ways, Duration span);  // 1 is out, 2 in, 3 both.
  void split(test::FakeBroker& node);
  void cut_link(test::FakeBroker& node);
  void slow_link(test::FakeBroker& node);
  void hide_drop(test::FakeBroker& node);
  void upset_arbiter(test::FakeBroker& node);
  void reconfigure(test::FakeBroker& node);
  Duration reconfigure_gently();
  void edit_flags(test::FakeBroker& node);
  void restart_with_flags(test::FakeBroker& node, const std::string& arbiter);
  void reunite();
  bool rename_unborn_group();
  void restart_relay(Duration downtime);
  void disturb_relay(test::FakeBroker& node);
  void disturb_client(test::FakeBroker& node);

  void set(bool& fault, Duration span, std::string what);
  void cut(const std::vector<Network::Direction>& directions, Duration span);
  void start(test::FakeBroker& node);
  [[nodiscard]] bool may_destroy_folder(const test::FakeBroker& node) const;

  Stage& stage_;
  Dice& dice_;
  test::World& world_;
  Crowd& crowd_;
  test::FakeClient& operator_;
  wire::Id orders_ = 0;
  std::map<std::uint64_t, std::function<void()>> mends_;
  std::uint64_t last_mend_ = 0;
  Time stop_at_;
  wire::Token highest_ceiling_ = 0;
  bool folders_touched_ = false;
  const test::FakeBroker* copy_ = nullptr;  // The member that was given a copy of a folder.
  Time leaderless_since_ = never;
};

}  // namespace baton::sim

// What the tests of a change of the group share.
#pragma once

#include "tests/support/catch.h"
#include "tests/world/world.h"

namespace baton::test::reconfiguring {

inline constexpr const char* second_arbiter = "etcd://second";

inline std::size_t primaries_in(const World& world) {
  return std::ranges::count_if(world.brokers, [](const FakeBroker& node) { return node.report().primary; });
}

inline Id order_change(FakeClient& client, const FakeBroker& node, const std::string& arbiter) {
  return client.group().query(wire::Reconfigure{0, arbiter, node.report().changes}, node.index);
}

// Empty if the change was made. With no primary, it asks the last one, as the command does.
inline std::string refusal_of_change(World& world, const std::string& arbiter) {
  const auto rank = [](const FakeBroker& node) {
    const wire::Report report = node.report();
    return std::tuple(report.epoch.number, report.primary, report.led_epoch);
  };
  FakeClient& client = world.add_client();
  const FakeBroker& node = *std::ranges::max_element(world.brokers, {}, rank);
  const auto& error = client.await(order_change(client, node, arbiter)).error;
  return error ? error->what() : "";
}

inline void make_change(World& world, const std::string& arbiter) {
  REQUIRE(refusal_of_change(world, arbiter) == "");
}

inline void restart_with_flags(World& world, FakeBroker& node, const std::string& arbiter) {
  world.crash(node);
  world.set_flags(node, arbiter);
  world.start(node);
}

// The first broker is lone, and the others run on empty folders and wait for it.
inline void start_again_lone(World& world) {
  for (FakeBroker& node : world.brokers) world.wipe(node);
  world.set_flags(world.broker, "");
  for (FakeBroker& node : world.brokers) world.start(node);
  world.arbiter.record = {};
  world.primary();
}

bool has_stored_a_change(const World& world) {
  return std::ranges::any_of(world.brokers,
                             [](const auto& node) { return node.disk.membership.bars_release_0_1(); });
}

// A holder, a detached hold, and a waiter for each.
class Locks {
 public:
  explicit Locks(World& world)
      : world_(world), holder_(world.add_client(30s)), rival_(world.add_client(30s)) {
    held_ = holder_.hold("a");
    holder_.hold({.terms = {"b", 1h}, .detached = true});
    waits_ = {rival_.ask("a"), rival_.ask("b")};
    world.run_for(100ms);
  }

  // A forced promotion would take a minute.
  void check_kept_and_granting() {
    const Id fresh = rival_.ask("c" + std::to_string(++checks_));
    world_.run_until([&] { return rival_.granted(fresh); }, 5s);
    CHECK(rival_.token(fresh) > holder_.token(held_));
    CHECK(holder_.holds(held_));
    for (const Id wait : waits_) CHECK_FALSE(rival_.outcomes.contains(wait));
  }

 private:
  World& world_;
  FakeClient& holder_;
  FakeClient& rival_;
  Id held_ = 0;
  std::vector<Id> waits_;
  int checks_ = 0;
};

}  // namespace baton::test::reconfiguring

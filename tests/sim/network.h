#pragma once

#include <set>

#include "tests/sim/order.h"
#include "tests/sim/plan.h"

namespace baton::sim {

// Loses, repeats and delays messages, and reports those that it carries to the trace and the checks.
class Network final : public test::Weather {
 public:
  using Direction = std::pair<test::Machine, test::Machine>;

  Network(const Plan& plan, Dice& dice, Log& log, Order& order)
      : plan_(plan), dice_(dice), log_(log), order_(order) {}

  std::vector<Duration> trips(test::Machine from, test::Machine to, Duration usual) override;
  bool can_connect(test::Machine from, test::Machine to) override {
    return !cut.contains({from, to}) && !cut.contains({to, from});
  }
  Duration disk_delay(Duration usual) override;

  void sent(test::Machine from, test::Machine to, const wire::ClientFrame& frame) override;
  void sent(test::Machine from, test::Machine to, const wire::BrokerFrame& frame) override;
  void sent(test::Machine from, test::Machine to, const broker::peer::Frame& frame) override;
  void logged(test::Machine who, std::string_view line) override;
  void reconnected(test::Machine client) override { order_.interrupted(client); }
  void swapped(test::Machine by, const broker::Roster& roster, bool late, bool answered) override;

  bool stormy = false;
  std::set<std::string, std::less<>> evicted;  // By label.
  std::multiset<Direction> cut;
  std::multimap<Direction, Duration> slow;

  // Called when a broker is at a delicate step, which is the best time for a fault.
  std::function<void(test::Machine)> on_delicate_step = [](test::Machine) {};
  std::function<void(test::Machine, std::string_view)> on_logged = [](test::Machine, std::string_view) {};

 private:
  void trace(test::Machine from, test::Machine to, const auto& frame);

  const Plan& plan_;
  Dice& dice_;
  Log& log_;
  Order& order_;
  std::set<std::pair<test::Machine, wire::Id>> grants_sent_;
};

}  // namespace baton::sim

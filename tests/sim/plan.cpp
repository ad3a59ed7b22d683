#include "tests/sim/plan.h"

#include <fmt/core.h>

namespace baton::sim {

Plan plan_for(Dice& dice) {
  Plan plan;
  plan.deployment = dice.among<test::Deployment>({{1},
                                                  {1},
                                                  {2, true},
                                                  {2, true},
                                                  {2, false},
                                                  {2, false},
                                                  {3, dice.one_in(2)},
                                                  {2, dice.one_in(2), false},
                                                  {.brokers = dice.one_in(5) ? 5U : 3U, .majority = true}});
  plan.deployment.cap = 4s;
  plan.gentle = dice.one_in(5);
  plan.length = dice.between(5s, 14s);
  plan.fault_gap = dice.among<Duration>({400ms, 1200ms, 3s});
  plan.think_time = dice.among<Duration>({500ms, 1500ms, 4s});
  plan.latency = plan.gentle ? 1ms : dice.among<Duration>({200us, 2ms, 30ms});
  plan.clients = 2 + dice.below(4);
  plan.names = 1 + dice.below(3);
  plan.sound_links = plan.lacks_arbiter() && (plan.gentle || dice.one_in(2));
  if (!plan.gentle && !plan.sound_links) {
    plan.lost = dice.among({0, 0, 100, 8});
    plan.repeated = dice.among({0, 30, 8});
    plan.delayed = dice.among({0, 100, 12});
  }
  plan.faults = dice.below(UINT64_MAX) | dice.below(UINT64_MAX);
  plan.relayed = !plan.deployment.majority && plan.faults >> 63 == 0;
  plan.ttls = !dice.one_in(3);
  plan.stored_holds = !plan.deployment.majority && dice.one_in(2);
  plan.evictions = !plan.deployment.majority && !plan.gentle && dice.one_in(6);
  plan.token_leaps = !plan.deployment.majority && dice.one_in(4);
  plan.two_waits = !plan.deployment.majority && dice.one_in(8);
  plan.hoard = plan.is_group() && dice.one_in(60) ? 4500 : 0;
  plan.jobs = !plan.deployment.majority && dice.one_in(3);
  plan.rate = dice.among<wire::Rate>({{1, 500ms}, {2, 2s}, {3, 6s}});
  plan.changes = plan.is_group() && dice.one_in(3);
  plan.starts_lone = plan.changes && !plan.gentle && dice.one_in(4);
  if (plan.lacks_arbiter()) {
    // A late takeover goes by the wall clock, and lacks what the primary stored while it was cut off.
    plan.token_leaps = false;
    plan.stored_holds = plan.stored_holds && plan.sound_links;
    plan.jobs = plan.jobs && plan.sound_links;
  }
  return plan;
}

std::string Plan::describe() const {
  const std::string brokers = deployment.majority ? fmt::format("a majority of {}", deployment.brokers)
                              : is_group()        ? fmt::format("a group of {} in {}", deployment.brokers,
                                                         deployment.sync ? "sync" : "async")
                                                  : "one broker";
  return fmt::format("{}{}, {} clients{}{}{}, {} of {} faults", brokers,
                     lacks_arbiter() ? " with no arbiter" : "", clients, relayed ? " and a relay" : "",
                     jobs ? ", jobs" : "", changes ? ", changes" : "", format_duration(length),
                     gentle ? "gentle" : "harsh");
}

double clock_rate(Dice& dice) { return dice.among({0.9951, 1.005, 0.9951, 1.005, 1.0, 0.998}); }

}  // namespace baton::sim

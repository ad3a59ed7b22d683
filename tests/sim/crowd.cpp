#include "tests/sim/crowd.h"

#include <algorithm>

namespace baton::sim {

Crowd::Crowd(Stage& stage) : stage_(stage) {
  if (stage.plan.relayed) {
    stage.relay = &stage.world.add_relay(/*allows_admin=*/true);
  }
  while (living_.size() < stage.plan.clients) living_.push_back(&start());
}

Crowd::Process& Crowd::start() {
  Dice& dice = stage_.dice;
  const Plan& plan = stage_.plan;
  const Duration timeout = plan.gentle ? dice.between(3s, 4s) : dice.among<Duration>({400ms, 1s, 2s, 4s, 4s});
  const bool on_disconnect = !plan.gentle && !plan.deployment.majority && dice.one_in(12);
  const bool is_relayed = plan.relayed && !dice.one_in(4);
  // Some are started under a hold, as a `baton run` inside another is.
  const std::optional<wire::Nest> parent = dice.one_in(2) ? stage_.holds.newest() : std::nullopt;
  Process& process = processes_.emplace_back(
      Process{is_relayed ? stage_.world.add_client(*stage_.relay, timeout, on_disconnect)
                         : stage_.world.add_client(timeout, on_disconnect, parent)});
  process.client.clock.rate = clock_rate(dice);
  stage_.log.say("{} starts, with a timeout of {} and a clock rate of {}{}{}",
                 name_of(process.client.machine()), format_duration(timeout), process.client.clock.rate,
                 on_disconnect ? ", to release on disconnect" : "", is_relayed ? ", behind the relay" : "");
  for (std::size_t count = 1 + dice.below(2); count > 0; --count)
    process.workers.emplace_back(stage_, process.client, process.workers.size(), !on_disconnect);
  process.client.after_turn = [&process] {
    for (Worker& worker : process.workers) worker.notice_losses();
    for (Worker& worker : process.workers) worker.take_outcome();
  };
  return process;
}

void Crowd::replace(Process& process, bool closes) {
  for (Worker& worker : process.workers) worker.die();
  test::FakeClient& client = process.client;
  if (closes) {
    stage_.log.count(Path::client_closed);
    client.core().stop_waiting();
    stage_.world.later(stage_.dice.skewed(1s), [this, &client] {
      client.core().close();
      stage_.world.later(stage_.dice.skewed(1s), [this, &client] { stage_.world.kill(client); });
    });
  } else {
    stage_.world.kill(client);
  }
  *std::find(living_.begin(), living_.end(), &process) = &start();
}

std::string Crowd::stragglers() const {
  std::string text;
  for (const Process* process : living_) {
    for (const Worker& worker : process->workers) {
      if (!worker.is_done()) text += (text.empty() ? "" : ", ") + worker.describe();
    }
  }
  return text;
}

}  // namespace baton::sim

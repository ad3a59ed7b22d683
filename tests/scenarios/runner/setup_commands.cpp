// The commands that make the world and its clients, and let time pass.
#include "tests/scenarios/runner/commands.h"

namespace baton::scenario {
namespace {

constexpr std::uint32_t most_brokers = 9;

void make_world(Scene& scene, Arguments& arguments) {
  test::Deployment deployment;
  deployment.brokers = arguments.number_option("brokers").value_or(1);
  deployment.sync = arguments.yes_or_no_option("sync").value_or(deployment.sync);
  deployment.has_arbiter = arguments.yes_or_no_option("arbiter").value_or(deployment.has_arbiter);
  deployment.majority = arguments.yes_or_no_option("majority").value_or(deployment.majority);
  if (deployment.brokers == 0 || deployment.brokers > most_brokers)
    throw StoryError("a world has from 1 to " + std::to_string(most_brokers) + " brokers");
  scene.begin(deployment);
}

void add_clients(Scene& scene, Arguments& arguments) {
  const Duration session = arguments.duration_option("session").value_or(std::chrono::seconds(5));
  const bool release_on_disconnect = arguments.yes_or_no_option("release-on-disconnect").value_or(false);
  const std::uint32_t clock_percent = arguments.number_option("clock-percent").value_or(100);
  if (clock_percent < 90) throw StoryError("clock-percent must be at least 90");
  for (const std::string& name : arguments.remaining_words("the client's name")) {
    FakeClient& client = scene.world().add_client(session, release_on_disconnect);
    client.clock.rate = clock_percent / 100.0;
    scene.name(name, client);
  }
}

void name_broker(Scene& scene, Arguments& arguments) {
  const auto label = arguments.label();
  if (!label) throw StoryError("'LABEL =' is missing before it");
  scene.name(*label, scene.broker(arguments.word("a broker")));
}

}  // namespace

WorldCommands setup_commands() {
  return {
      {"world",
       {"[brokers=1] [sync=yes] [arbiter=yes] [majority=no]",
        "Starts the brokers: 'broker' if it is alone, or else 'broker0', 'broker1' and so on.", make_world}},
      {"client",
       {"NAME... [session=5s] [release-on-disconnect=no] [clock-percent=100]", "Adds a client of each name.",
        add_clients}},
      {"find", {"primary|standby", "After 'LABEL =', names the broker that has that role now.", name_broker}},
      {"run",
       {"DURATION", "Lets time pass.",
        [](Scene& scene, Arguments& arguments) { scene.world().run_for(arguments.duration()); }}},
      {"settle",
       {"", "Lets time pass until there is a primary, and every standby is in sync.",
        [](Scene& scene, Arguments&) { scene.world().await_all_in_sync(); }}},
  };
}

}  // namespace baton::scenario

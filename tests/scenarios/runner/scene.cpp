#include "tests/scenarios/runner/scene.h"

#include "common/base/text.h"
#include "tests/scenarios/runner/commands.h"

namespace baton::scenario {
namespace {

const Lines roles{"primary", "standby"};

}  // namespace

void Scene::begin(const test::Deployment& deployment) {
  if (world_) throw StoryError("a story has only one world");
  for (FakeBroker& node : world_.emplace(deployment).brokers)
    name(deployment.brokers == 1 ? "broker" : "broker" + std::to_string(node.index), node);
}

test::World& Scene::world() {
  if (!world_) throw StoryError("a story must begin with the command 'world'");
  return *world_;
}

std::string Scene::name_of_call(const FakeClient& client, wire::Id id) const {
  for (const auto& [name, call] : calls_) {
    if (call.client == &client && call.id == id) return name;
  }
  return "unlabelled";
}

FakeBroker& Scene::broker(const std::string& name) {
  if (name == "primary") return world().primary();
  if (name == "standby") return world().standby();
  if (brokers_.contains(name)) return *brokers_.at(name);
  Lines known = keys_of(brokers_);
  known.insert(known.end(), roles.begin(), roles.end());
  throw unknown_word("broker", name, known);
}

Duration Scene::elapsed() {
  if (!timer_) throw StoryError("no timer is running. Put 'start-timer' before this");
  return world().now() - *timer_;
}

const std::string& Scene::unused(const std::string& name) const {
  const bool is_reserved = name == "arbiter" || std::count(roles.begin(), roles.end(), name) != 0;
  if (is_reserved || clients_.contains(name) || brokers_.contains(name) || calls_.contains(name) ||
      world_commands().contains(name)) {
    throw StoryError(quoted(name) + " already means something. Choose another name");
  }
  return name;
}

}  // namespace baton::scenario

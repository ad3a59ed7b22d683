// The clients' side of the world: their calls and their turns.
#include <cstring>

#include "client/core/majority/majority_core.h"
#include "tests/world/world.h"

namespace baton::test {

FakeClient::FakeClient(World& world, std::size_t index, const client::Config& config, bool majority)
    : Caller(world, {Machine::client, index}, config.brokers.size()) {
  // Before any clock's first reading, whatever its rate is set to.
  const Time created = world_start + (world.now() - world_start) * 9 / 10;
  if (majority) {
    core_ = std::make_unique<client::Reentry>(
        std::make_unique<client::MajorityCore>(config, std::vector<std::size_t>(routes_.size(), 1), created));
  } else {
    core_ = std::make_unique<client::Reentry>(std::make_unique<client::GroupCore>(config, created));
  }
}

client::Reentry& FakeClient::core() {
  due_ = world_.now();
  advanced_to_ = clock.reading(world_.now());
  core_->advance(advanced_to_);
  return *core_;
}

std::optional<Time> FakeClient::held_until(Id entry) const {
  const Duration left = core_->remaining(entry);
  return left > Duration{} ? std::optional(clock.reaches(advanced_to_ + left)) : std::nullopt;
}

Id FakeClient::ask(client::ClaimSpec spec) { return core().acquire(std::move(spec)); }

Id FakeClient::hold(client::ClaimSpec spec) {
  const Id call = ask(std::move(spec));
  if (const auto& error = await(call).error) throw Error(*error);
  return call;
}

const client::Outcome& FakeClient::await(Id call) {
  world_.run_until([&] { return outcomes.contains(call); });
  return outcomes.at(call);
}

std::optional<ErrorCode> FakeClient::error_of(Id call) {
  const auto& error = await(call).error;
  return error ? std::optional(error->code()) : std::nullopt;
}

client::Config World::client_config(std::size_t links, Duration session_timeout, bool release_on_disconnect) {
  const auto make_secret = [this] {
    Secret secret;
    std::memcpy(secret.bytes.data(), &++counter_, sizeof counter_);
    return secret;
  };
  return {std::vector<std::string>(links, "broker"),  session_timeout,       5s,
          "client" + std::to_string(clients_.size()), release_on_disconnect, make_secret};
}

FakeClient& World::add_client(Duration session_timeout, bool release_on_disconnect,
                              std::optional<wire::Nest> parent) {
  client::Config config = client_config(brokers.size(), session_timeout, release_on_disconnect);
  config.parent = std::move(parent);
  FakeClient& client = clients_.emplace_back(*this, clients_.size(), config, majority_);
  callers_.push_back(&client);
  connect(client);
  return client;
}

FakeClient& World::add_client_of_one_group() {
  const bool majority = std::exchange(majority_, false);
  FakeClient& client = add_client();
  majority_ = majority;
  return client;
}

bool World::turn(FakeClient& client) {
  for (; !client.unread_.empty(); client.unread_.pop_front()) client.unread_.front()();
  client.core().flush();
  client::Output output = std::exchange(client.core_->output(), {});
  client.relay_ != nullptr ? send_to_relay(client, output) : send(client, output);
  for (client::Outcome& outcome : output.outcomes) {
    if (!client.outcomes.emplace(outcome.call, outcome).second) throw std::logic_error("a call ended twice");
  }
  client.losses.insert(client.losses.end(), output.lost.begin(), output.lost.end());
  client.due_ = client.clock.reaches(std::max(client.core_->deadline(), client.advanced_to_));
  client.after_turn();
  return !output.outcomes.empty();
}

void World::kill(FakeClient& client) {
  client.frozen = client.dead_ = true;
  if (client.relay_ != nullptr) return disconnect_from_relay(client);
  for (const FakeBroker& node : brokers) disconnect(client, node.index);
}

}  // namespace baton::test

// The clients' side of the world: their calls, and their connections to the brokers.
#include <cstring>

#include "client/core/majority/majority_core.h"
#include "common/wire/codec.h"
#include "tests/world/world.h"

namespace baton::test {

FakeClient::FakeClient(World& world, std::size_t index, const client::Config& config, bool majority)
    : world_(world), index_(index), routes_(config.brokers.size()) {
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

FakeClient& World::add_client(Duration session_timeout, bool release_on_disconnect,
                              std::optional<wire::Nest> parent) {
  const auto make_secret = [this] {
    Secret secret;
    std::memcpy(secret.bytes.data(), &++counter_, sizeof counter_);
    return secret;
  };
  const client::Config config{std::vector<std::string>(brokers.size(), "broker"),
                              session_timeout,
                              5s,
                              "client" + std::to_string(clients_.size()),
                              release_on_disconnect,
                              make_secret,
                              std::move(parent)};
  FakeClient& client = clients_.emplace_back(*this, clients_.size(), config, majority_);
  connect(client);
  return client;
}

FakeClient& World::add_client_of_one_group() {
  const bool majority = std::exchange(majority_, false);
  FakeClient& client = add_client();
  majority_ = majority;
  return client;
}

// A null frame is a greeting.
void World::deliver(const FakeBroker& from, const broker::Route& route, const wire::BrokerFrame* frame) {
  const auto found = routes_.find(route);
  const client::Link link = from.index;
  if (found == routes_.end()) {
    // A send is how a broker finds out that a frame came on a connection that has since closed.
    if (FakeBroker& node = brokers[link]; !route.empty() && route != half_open)
      tell(node, 0us, [&node, route] { node.replica->disconnected(route); });
    return;
  }
  FakeClient& client = *found->second;
  if (client.routes_[link] != route || client.cut_off || client.cut_from == link || from.cut_from_clients)
    return;
  if (frame != nullptr && !client.on_receive(*frame)) return;
  if (frame != nullptr) weather_.sent(from.machine(), client.machine(), *frame);
  for (const Duration delay :
       weather_.trips(from.machine(), client.machine(), client.latency + from.distance)) {
    later(delay, [&client, link, bytes = frame != nullptr ? encode(*frame) : ""]() mutable {
      client.unread_.emplace_back([&client, link, bytes = std::move(bytes)] {
        if (bytes.empty()) return client.core().greeted(link);
        wire::BrokerFrame decoded = decode_broker_frame(bytes);
        if (auto* report = std::get_if<wire::Report>(&decoded))
          report->revision = client.sees_revision.value_or(report->revision);
        client.core().receive(link, std::move(decoded));
      });
    });
  }
}

bool World::turn(FakeClient& client) {
  for (; !client.unread_.empty(); client.unread_.pop_front()) client.unread_.front()();
  client.core().flush();
  client::Output output = std::exchange(client.core_->output(), {});
  for (const client::Link link : output.reconnect) {
    if (!client.cut_off && client.cut_from != link && !brokers[link].cut_from_clients &&
        weather_.can_connect(client.machine(), brokers[link].machine())) {
      connect(client, link);
    }
  }
  for (const auto& [link, frame] : output.frames) {
    if (client.routes_[link].empty()) client.core_->send_failed(link);
    if (!client.routes_[link].empty() && !client.cut_off && client.on_send(frame))
      inject(client, frame, link);
  }
  for (client::Outcome& outcome : output.outcomes) {
    if (!client.outcomes.emplace(outcome.call, outcome).second) throw std::logic_error("a call ended twice");
  }
  client.losses.insert(client.losses.end(), output.lost.begin(), output.lost.end());
  client.due_ = client.clock.reaches(std::max(client.core_->deadline(), client.advanced_to_));
  client.after_turn();
  return !output.outcomes.empty();
}

void World::inject(FakeClient& client, const wire::ClientFrame& frame, client::Link link) {
  FakeBroker& node = brokers[link];
  if (node.cut_from_clients || client.cut_from == link) return;
  weather_.sent(client.machine(), node.machine(), frame);
  for (const Duration delay :
       weather_.trips(client.machine(), node.machine(), client.latency + node.distance)) {
    later(delay, [this, &node, &client, process = node.config.process, route = client.routes_[link],
                  bytes = encode(frame)]() mutable {
      // A DEALER hands what it had queued to whichever broker answers next.
      if (node.config.process != process) route = client.routes_[node.index];
      if (!node.replica || route.empty()) return;
      if (route == half_open)
        return client.routes_[node.index] == half_open ? connect(client, node.index) : void();
      node.unread.emplace_back([&node, &client, route = std::move(route), bytes = std::move(bytes)] {
        wire::ClientFrame decoded = decode_client_frame(bytes);
        node.replica->receive(route, decoded, client.access);
      });
    });
  }
}

void World::disconnect(FakeClient& client, client::Link link) {
  const broker::Route route = std::exchange(client.routes_[link], {});
  FakeBroker& node = brokers[link];
  if (routes_.erase(route) == 0) return;
  if (node.report().primary) weather_.reconnected(client.machine());
  tell(node, client.latency, [&node, route] { node.replica->disconnected(route); });
}

void World::connect(FakeClient& client, client::Link link) {
  disconnect(client, link);
  if (!brokers[link].replica) return;
  const broker::Route route = client.routes_[link] = std::to_string(++counter_);
  routes_[route] = &client;
  tell(brokers[link], 0us, [this, link, route] { deliver(brokers[link], route, nullptr); });
}

void World::connect(FakeClient& client) {
  for (const FakeBroker& node : brokers) connect(client, node.index);
}

void World::kill(FakeClient& client) {
  client.frozen = client.dead_ = true;
  for (const FakeBroker& node : brokers) disconnect(client, node.index);
}

}  // namespace baton::test

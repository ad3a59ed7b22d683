#include "tests/unit/world.h"

#include <cstring>

#include "client/core/majority/majority_core.h"
#include "common/codec.h"

namespace baton::test {

FakeClient::FakeClient(World& world, const client::Config& config, bool majority)
    : world_(world), routes_(config.brokers.size()) {
  if (majority) {
    core_ = std::make_unique<client::MajorityCore>(config, std::vector<std::size_t>(routes_.size(), 1),
                                                   world.now());
  } else {
    core_ = std::make_unique<client::GroupCore>(config, world.now());
  }
}

Time FakeClient::local_time() const {
  return Time(1h) + std::chrono::floor<Duration>((world_.now() - Time(1h)) * clock_rate);
}

client::Core& FakeClient::core() {
  core_->advance(local_time());
  return *core_;
}

Id FakeClient::ask(client::Wish wish) { return core().acquire(std::move(wish)); }

Id FakeClient::hold(client::Wish wish) {
  const Id call = ask(std::move(wish));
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

World::World(Deployment deployment) : brokers(deployment.brokers), majority_(deployment.majority) {
  const bool grouped = brokers.size() > 1 && !majority_;
  const bool arbitrated = deployment.has_arbiter && grouped;
  for (std::size_t index = 0; index < brokers.size(); ++index) {
    FakeBroker& node = brokers[index];
    node.index = index;
    node.config = {
        .arbitration = arbitrated ? broker::peer::Arbitration::witness : broker::peer::Arbitration::none,
        .sync = deployment.sync,
        .wall_clock = [this] { return now_.time_since_epoch().count(); }};
    for (std::size_t peer = 0; peer < brokers.size() && grouped; ++peer) {
      node.config.peers.push_back("broker" + std::to_string(peer));
    }
    wipe(node);
    start(node);
  }
  await_all_in_sync();
}

FakeClient& World::add_client(Duration session_timeout, bool release_on_disconnect) {
  const auto make_secret = [this] {
    Secret secret;
    std::memcpy(secret.bytes.data(), &++counter_, sizeof counter_);
    return secret;
  };
  FakeClient& client =
      clients_.emplace_back(*this,
                            client::Config{std::vector<std::string>(brokers.size(), "broker"),
                                           session_timeout, 5s, "client", release_on_disconnect, make_secret},
                            majority_);
  connect(client);
  return client;
}

void World::run_for(Duration duration) {
  const Time end = now_ + duration;
  do step(end);
  while (now_ < end);
}

void World::run_until(const std::function<bool()>& condition, Duration limit) {
  for (const Time end = now_ + limit; !condition(); step(end)) {
    if (now_ >= end) throw std::runtime_error("the condition is still false after " + format_duration(limit));
  }
}

// Takes the turns that a test's calls have made due, or else moves on to the next thing that happens.
void World::step(Time limit) {
  const auto take_turns = [this] {
    std::size_t outcomes = 0;
    for (FakeBroker& node : brokers) turn(node);
    for (FakeClient& client : clients_) {
      outcomes += client.frozen ? 0 : client.core_->output().outcomes.size();
      turn(client);
    }
    after_each_step();
    return outcomes;
  };
  if (take_turns() != 0) return;
  Time next = std::min(limit, events_.empty() ? never : events_.begin()->first);
  for (const FakeBroker& node : brokers) {
    if (node.replica && !node.frozen) next = std::min(next, node.replica->deadline());
  }
  for (const FakeClient& client : clients_) {
    const Time deadline = client.core_->deadline();
    if (client.frozen || deadline == never) continue;
    next = std::min(next,
                    now_ + std::chrono::ceil<Duration>((deadline - client.local_time()) / client.clock_rate));
  }
  steps_overdue_ = next <= now_ ? steps_overdue_ + 1 : 0;
  if (steps_overdue_ > 100)
    throw std::logic_error("a core's deadline stays in the past, so its shell would spin");
  now_ = std::max(next, now_ + 1us);
  while (!events_.empty() && events_.begin()->first <= now_) events_.extract(events_.begin()).mapped()();
  take_turns();
}

void World::later(Duration delay, std::function<void()> event) {
  events_.emplace(now_ + delay, std::move(event));
}

void World::deliver(const FakeBroker& from, const broker::Route& route, const std::string& bytes) {
  const auto found = routes_.find(route);
  if (found == routes_.end()) return;
  FakeClient& client = *found->second;
  const client::Link link = from.index;
  if (client.routes_[link] != route || client.cut_off || client.cut_from == link || from.cut_from_clients)
    return;
  if (!bytes.empty() && !client.on_receive(decode_broker_frame(bytes))) return;
  later(client.latency, [&client, link, bytes] {
    client.unread_.emplace_back([&client, link, bytes] {
      bytes.empty() ? client.core().greeted(link) : client.core().receive(link, decode_broker_frame(bytes));
    });
  });
}

void World::turn(FakeClient& client) {
  if (client.frozen) return;
  for (const auto& read : std::exchange(client.unread_, {})) read();
  client.core().flush();
  client::Output output = std::exchange(client.core_->output(), {});
  for (const client::Link link : output.reconnect) {
    if (!client.cut_off && client.cut_from != link && !brokers[link].cut_from_clients) connect(client, link);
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
}

void World::inject(FakeClient& client, const wire::ClientFrame& frame, client::Link link) {
  FakeBroker& node = brokers[link];
  if (node.cut_from_clients || client.cut_from == link) return;
  tell(node, client.latency, [this, &node, route = client.routes_[link], bytes = encode(frame)] {
    wire::ClientFrame decoded = decode_client_frame(bytes);
    if (routes_.contains(route)) node.replica->receive(route, decoded);
  });
}

void World::disconnect(FakeClient& client, client::Link link) {
  const broker::Route route = std::exchange(client.routes_[link], {});
  FakeBroker& node = brokers[link];
  if (routes_.erase(route) != 0) tell(node, 0us, [&node, route] { node.replica->disconnected(route); });
}

void World::connect(FakeClient& client, client::Link link) {
  disconnect(client, link);
  if (!brokers[link].replica) return;
  const broker::Route route = client.routes_[link] = std::to_string(++counter_);
  routes_[route] = &client;
  tell(brokers[link], 0us, [this, link, route] { deliver(brokers[link], route, {}); });
}

void World::connect(FakeClient& client) {
  for (const FakeBroker& node : brokers) connect(client, node.index);
}

void World::kill(FakeClient& client) {
  client.frozen = true;
  for (const FakeBroker& node : brokers) disconnect(client, node.index);
}

}  // namespace baton::test

// The relays' side of the world: their turns, and their clients' connections to them.
#include "common/wire/codec.h"
#include "tests/world/world.h"

namespace baton::test {

client::LinkUser& FakeRelay::advanced() {
  core->advance(clock.reading(world_.now()));
  return core->upstream();
}

FakeRelay& World::add_relay(bool allows_admin, std::size_t most_clients) {
  FakeRelay& relay = relays_.emplace_back(*this, Machine{Machine::relay, relays_.size()}, brokers.size());
  relay.config = {client_config(brokers.size(), relay::search_pace, false), most_clients, allows_admin};
  callers_.push_back(&relay);
  start(relay);
  return relay;
}

FakeClient& World::add_client(FakeRelay& relay, Duration session_timeout, bool release_on_disconnect) {
  FakeClient& client = clients_.emplace_back(*this, clients_.size(),
                                             client_config(1, session_timeout, release_on_disconnect), false);
  client.relay_ = &relay;
  connect_to_relay(client);
  return client;
}

void World::start(FakeRelay& relay) {
  relay.core.emplace(relay.config, relay.clock.reading(now_));
  relay.dead_ = false;
  relay.due_ = now_;
  connect(relay);
  for (FakeClient& client : clients_) {
    if (client.relay_ == &relay && !client.dead_) connect_to_relay(client);
  }
}

void World::crash(FakeRelay& relay) {
  for (const FakeBroker& node : brokers) disconnect(relay, node.index);
  for (const auto& [connection, client] : std::exchange(relay.connections_, {})) client->routes_[0].clear();
  relay.core.reset();
  relay.unread_.clear();
  relay.dead_ = true;
  ++relay.life_;
}

void World::turn(FakeRelay& relay) {
  relay.advanced();
  for (; !relay.unread_.empty(); relay.unread_.pop_front()) relay.unread_.front()();
  relay.core->flush();
  send(relay, std::exchange(relay.core->upstream().output(), {}));
  relay::Output output = std::exchange(relay.core->output(), {});
  for (auto& [connection, bytes] : output.frames) deliver(relay, connection, bytes);
  for (const auto& [connection, client] : relay.connections_) {
    if (output.greet_all) deliver(relay, connection, {});
  }
  relay.due_ = relay.clock.reaches(std::max(relay.core->deadline(), relay.clock.reading(now_)));
}

// No bytes are a greeting.
void World::deliver(FakeRelay& from, const broker::ConnectionId& to, const std::string& bytes) {
  const auto found = from.connections_.find(to);
  if (found == from.connections_.end()) {
    from.unread_.emplace_back([&from, to] { from.core->disconnected(to); });
    return;
  }
  FakeClient& client = *found->second;
  if (!client.cut_off && (bytes.empty() || client.on_receive(decode_broker_frame(bytes))))
    travel(from.machine(), client, 0, client.latency, bytes);
}

void World::send_to_relay(FakeClient& client, const client::Output& output) {
  FakeRelay& relay = *client.relay_;
  if (!output.reconnect.empty() && !client.cut_off && weather_.can_connect(client.machine(), relay.machine()))
    connect_to_relay(client);
  for (const auto& [link, frame] : output.frames) {
    if (client.routes_[0].empty()) client.core_->send_failed(link);
    if (client.routes_[0].empty() || client.cut_off || !client.on_send(frame)) continue;
    weather_.sent(client.machine(), relay.machine(), frame);
    for (const Duration delay : weather_.trips(client.machine(), relay.machine(), client.latency)) {
      tell(relay, delay,
           [&relay, from = client.routes_[0], bytes = encode(frame)] { relay.core->receive(from, bytes); });
    }
  }
}

// Reaches only the process that is running now.
void World::tell(FakeRelay& relay, Duration delay, std::function<void()> event) {
  later(delay, [&relay, life = relay.life_, event = std::move(event)] {
    if (relay.life_ == life) relay.unread_.push_back(event);
  });
}

void World::connect_to_relay(FakeClient& client) {
  disconnect_from_relay(client);
  FakeRelay& relay = *client.relay_;
  if (!relay.core) return;
  const broker::ConnectionId connection = client.routes_[0] = std::to_string(++counter_);
  relay.connections_[connection] = &client;
  tell(relay, 0us, [this, &relay, connection] { deliver(relay, connection, {}); });
}

void World::disconnect_from_relay(FakeClient& client) {
  FakeRelay& relay = *client.relay_;
  const broker::ConnectionId connection = std::exchange(client.routes_[0], {});
  if (relay.connections_.erase(connection) == 0) return;
  weather_.reconnected(client.machine());
  tell(relay, client.latency, [&relay, connection] { relay.core->disconnected(connection); });
}

FakeClient* World::client_at(const broker::Route& route) const {
  for (const FakeRelay& relay : relays_) {
    if (!relay.core || std::ranges::count(relay.routes_, route.connection) == 0) continue;
    const broker::ConnectionId* connection = relay.core->clients().connection_of(route.client);
    if (connection != nullptr && relay.connections_.contains(*connection))
      return relay.connections_.at(*connection);
  }
  return nullptr;
}

}  // namespace baton::test

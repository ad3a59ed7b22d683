// The connections to the brokers, of clients and relays alike.
#include "broker/sessions/relayed.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

void hand_over(broker::Replica& replica, const broker::Route& route, std::string_view bytes,
               const broker::Access& access) {
  wire::ClientFrame frame = decode_client_frame(bytes);
  const auto* bundle = std::get_if<wire::Bundle>(&frame);
  if (bundle == nullptr || route.is_relayed()) return replica.receive(route, frame, access);
  broker::open_bundle(
      route.connection, *bundle,
      [&](const broker::Route& inner, std::string_view parcel) { hand_over(replica, inner, parcel, access); },
      [&](const broker::Route& inner) { replica.disconnected(inner); });
}

}  // namespace

void Caller::take(client::Link link, std::string_view bytes) {
  if (bytes.empty()) return advanced().greeted(link);
  wire::BrokerFrame frame = decode_broker_frame(bytes);
  if (auto* report = std::get_if<wire::Report>(&frame))
    report->revision = sees_revision.value_or(report->revision);
  advanced().receive(link, std::move(frame));
}

void World::travel(Machine from, Caller& to, client::Link link, Duration usual, const std::string& bytes) {
  for (const Duration delay : weather_.trips(from, to.machine(), usual)) {
    later(delay, [&to, link, bytes, life = to.life_] {
      if (to.life_ == life) to.unread_.emplace_back([&to, link, bytes] { to.take(link, bytes); });
    });
  }
}

void World::deliver(const FakeBroker& from, const broker::Output& output) {
  broker::Bundler bundler;
  for (const auto& [route, frame] : output.frames) {
    if (!route.is_relayed()) {
      deliver(from, route.connection, &frame);
      continue;
    }
    if (const FakeClient* client = client_at(route)) weather_.sent(from.machine(), client->machine(), frame);
    bundler.add(route, frame);
  }
  bundler.flush([&](const broker::ConnectionId& relay, const wire::BrokerFrame& frame) {
    deliver(from, relay, &frame);
  });
}

// A null frame is a greeting.
void World::deliver(const FakeBroker& from, const broker::ConnectionId& route,
                    const wire::BrokerFrame* frame) {
  const auto found = routes_.find(route);
  const client::Link link = from.index;
  if (found == routes_.end()) {
    // A send is how a broker finds out that a frame came on a connection that has since closed.
    if (FakeBroker& node = brokers[link]; !route.empty() && route != half_open)
      tell(node, 0us, [&node, route] { node.replica->disconnected({route}); });
    return;
  }
  Caller& caller = *found->second;
  if (caller.routes_[link] != route || caller.cut_off || caller.cut_from == link || from.cut_from_clients)
    return;
  if (frame != nullptr && !caller.on_receive(*frame)) return;
  if (frame != nullptr) weather_.sent(from.machine(), caller.machine(), *frame);
  travel(from.machine(), caller, link, caller.latency + from.distance,
         frame != nullptr ? encode(*frame) : "");
}

void World::send(Caller& caller, const client::Output& output) {
  for (const client::Link link : output.reconnect) {
    if (!caller.cut_off && caller.cut_from != link && !brokers[link].cut_from_clients &&
        weather_.can_connect(caller.machine(), brokers[link].machine())) {
      connect(caller, link);
    }
  }
  for (const auto& [link, frame] : output.frames) {
    if (caller.routes_[link].empty()) caller.advanced().send_failed(link);
    if (!caller.routes_[link].empty() && !caller.cut_off && caller.on_send(frame))
      inject(caller, frame, link);
  }
}

void World::inject(Caller& caller, const wire::ClientFrame& frame, client::Link link) {
  FakeBroker& node = brokers[link];
  if (node.cut_from_clients || caller.cut_from == link) return;
  weather_.sent(caller.machine(), node.machine(), frame);
  for (const Duration delay :
       weather_.trips(caller.machine(), node.machine(), caller.latency + node.distance)) {
    later(delay, [this, &node, &caller, process = node.config.process, life = caller.life_,
                  route = caller.routes_[link], bytes = encode(frame)]() mutable {
      // A DEALER hands what it had queued to whichever broker answers next.
      if (node.config.process != process) route = caller.life_ == life ? caller.routes_[node.index] : "";
      if (!node.replica || route.empty()) return;
      if (route == half_open)
        return caller.routes_[node.index] == half_open ? connect(caller, node.index) : void();
      node.unread.emplace_back([&node, &caller, route = std::move(route), bytes = std::move(bytes)] {
        hand_over(*node.replica, {route}, bytes, caller.access);
      });
    });
  }
}

void World::disconnect(Caller& caller, client::Link link) {
  const broker::ConnectionId route = std::exchange(caller.routes_[link], {});
  FakeBroker& node = brokers[link];
  if (routes_.erase(route) == 0) return;
  if (node.report().primary) {
    weather_.reconnected(caller.machine());
    for (const FakeClient& client : clients_) {
      if (client.relay_ == &caller) weather_.reconnected(client.machine());
    }
  }
  tell(node, caller.latency, [&node, route] { node.replica->disconnected({route}); });
}

void World::connect(Caller& caller, client::Link link) {
  disconnect(caller, link);
  if (!brokers[link].replica) return;
  const broker::ConnectionId route = caller.routes_[link] = std::to_string(++counter_);
  routes_[route] = &caller;
  tell(brokers[link], 0us, [this, link, route] { deliver(brokers[link], route, nullptr); });
}

void World::connect(Caller& caller) {
  for (const FakeBroker& node : brokers) connect(caller, node.index);
}

}  // namespace baton::test

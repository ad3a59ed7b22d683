// The faults of links, the arbiter, the relay and the clients.
#include "tests/sim/faults.h"

namespace baton::sim {

using test::FakeBroker;
using test::Machine;

std::vector<Machine> Faults::machines() {
  std::vector<Machine> all;
  all.reserve(world_.brokers.size());
  for (const FakeBroker& node : world_.brokers) all.push_back(node.machine());
  if (stage_.plan.has_arbiter()) all.push_back({Machine::arbiter});
  if (stage_.relay != nullptr) all.push_back(stage_.relay->machine());
  for (const Crowd::Process* process : crowd_.living()) all.push_back(process->client.machine());
  return all;
}

void Faults::cut(const std::vector<Network::Direction>& directions, Duration span) {
  if (stage_.plan.sound_links) return;
  std::string text;
  for (const auto& [from, to] : directions) {
    stage_.network.cut.emplace(from, to);
    if (stage_.log.shows(Detail::events)) text += fmt::format(" {}>{}", name_of(from), name_of(to));
  }
  stage_.log.say("== cut for {}:{}", format_duration(span), text);
  mend_after(span, [this, directions] {
    for (const Network::Direction& direction : directions)
      stage_.network.cut.erase(stage_.network.cut.find(direction));
  });
}

void Faults::isolate(FakeBroker& node) {
  const std::uint64_t ways = 1 + dice_.below(3);
  isolate(node, ways, span());
}

void Faults::isolate(FakeBroker& node, std::uint64_t ways, Duration span) {
  std::vector<Network::Direction> directions;
  for (const Machine other : machines()) {
    if (other == node.machine()) continue;
    if ((ways & 1) != 0) directions.emplace_back(node.machine(), other);
    if ((ways & 2) != 0) directions.emplace_back(other, node.machine());
  }
  cut(directions, span);
}

// The node keeps some of the clients, and at times the arbiter, which both sides may also share.
void Faults::split(FakeBroker& node) {
  std::vector<Machine> near{node.machine()};
  std::vector<Machine> far;
  for (const Machine other : machines()) {
    if (other == node.machine() || (other.kind != Machine::broker && dice_.one_in(4))) continue;
    (dice_.one_in(other.kind == Machine::client || other.kind == Machine::relay ? 2 : 6) ? near : far)
        .push_back(other);
  }
  std::vector<Network::Direction> directions;
  for (const Machine one : near) {
    for (const Machine other : far) {
      if (one.kind != Machine::broker && other.kind != Machine::broker) continue;
      directions.insert(directions.end(), {{one, other}, {other, one}});
    }
  }
  cut(directions, dice_.between(1s, 7s));
}

void Faults::cut_link(FakeBroker& node) {
  const std::vector<Machine> all = machines();
  const Machine other = dice_.one_in(2) ? dice_.among(world_.brokers).machine() : dice_.among(all);
  if (other == node.machine()) return;
  const Duration length = span();
  cut({dice_.one_in(2) ? std::pair(node.machine(), other) : std::pair(other, node.machine())}, length);
  if (other.kind != Machine::broker || !stage_.plan.has_arbiter() || !dice_.one_in(3)) return;
  // A firewall that resets connections makes a live broker look dead, which only an arbiter can correct.
  node.seems_connected = false;
  mend_after(length, [&node] { node.seems_connected.reset(); });
}

void Faults::slow_link(FakeBroker& node) {
  if (stage_.plan.sound_links) return;
  const std::vector<Machine> all = machines();
  const Machine other = dice_.among(all);
  const auto direction =
      dice_.one_in(2) ? std::pair(node.machine(), other) : std::pair(other, node.machine());
  const auto slowed = stage_.network.slow.emplace(direction, dice_.up_to(dice_.one_in(2) ? 400ms : 3s));
  stage_.log.say("== {}>{} takes {} longer", name_of(direction.first), name_of(direction.second),
                 format_duration(slowed->second));
  mend_after(span(), [this, slowed] { stage_.network.slow.erase(slowed); });
}

// The standby hears its primary until just before it is dropped, and the primary then fails.
void Faults::hide_drop(FakeBroker& node) {
  if (!stage_.plan.lacks_arbiter() || stage_.plan.sound_links || !node.report().primary) return;
  const Machine standby{Machine::broker, 1 - node.index};
  cut({{standby, node.machine()}}, 4s);
  mend_after(dice_.between(1700ms, 1950ms), [this, &node, standby] {
    if (stage_.network.stormy) cut({{node.machine(), standby}}, 2s);
  });
  mend_after(dice_.between(2100ms, 3200ms), [this, &node] {
    if (stage_.network.stormy) crash(node, dice_.between(2s, 5s), false);
  });
}

void Faults::upset_arbiter(FakeBroker& node) {
  if (!stage_.plan.has_arbiter()) return;
  auto& [name, arbiter] =
      *std::next(world_.arbiters.begin(), static_cast<std::ptrdiff_t>(dice_.below(world_.arbiters.size())));
  if (dice_.one_in(3)) return set(arbiter.down, span(), name + " is down");
  if (dice_.one_in(2)) return cut({{Machine{Machine::arbiter}, node.machine()}}, span());
  arbiter.swap_delay = dice_.between(400ms, 4s);
  stage_.log.say("== swaps land {} late", format_duration(arbiter.swap_delay));
  mend_after(span(), [&delay = arbiter.swap_delay] { delay = {}; });
}

void Faults::restart_relay(Duration downtime) {
  test::FakeRelay& relay = *stage_.relay;
  if (!relay.core) return;
  stage_.log.say("== the relay is down for {}", format_duration(downtime));
  stage_.log.count(Path::relay_restart);
  world_.crash(relay);
  mend_after(downtime, [this, &relay] { world_.start(relay); });
}

void Faults::disturb_relay(FakeBroker& node) {
  test::FakeRelay& relay = *stage_.relay;
  if (!relay.core || relay.frozen) return;
  switch (dice_.below(4)) {
    case 0:
      return restart_relay(span());
    case 1:
      return set(relay.frozen, span(), "the relay is paused");
    case 2:
      stage_.log.say("== the connections of the relay are reset");
      return world_.connect(relay);
    default:
      stage_.log.say("== the relay loses its connection to {}", name_of(node.machine()));
      world_.disconnect(relay, node.index);
      return cut({{relay.machine(), node.machine()}}, span());
  }
}

void Faults::disturb_client(FakeBroker& node) {
  if (stage_.relay != nullptr && dice_.one_in(2)) return disturb_relay(node);
  Crowd::Process& process = crowd_.any();
  test::FakeClient& client = process.client;
  const std::string name = name_of(client.machine());
  if (client.frozen) return;
  switch (dice_.below(5)) {
    case 0: {
      const bool closes = dice_.one_in(3);
      stage_.log.say("== {} {}", name, closes ? "closes" : "is killed");
      return crowd_.replace(process, closes);
    }
    case 1:
      return set(client.frozen, span(), name + " is paused");
    case 2:
      return set(client.cut_off, span(), name + " is cut off");
    case 3:
      stage_.log.say("== the connections of {} are reset", name);
      return world_.reconnect(client);
    default:
      if (client.relay() != nullptr) {
        stage_.log.say("== {} loses its connection to the relay", name);
        return world_.disconnect_from_relay(client);
      }
      stage_.log.say("== {} loses its connection to {}", name, name_of(node.machine()));
      world_.disconnect(client, node.index);
      return cut({{client.machine(), node.machine()}}, span());
  }
}

}  // namespace baton::sim

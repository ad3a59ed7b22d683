#include "tests/unit/world.h"

#include <cstring>

#include "common/codec.h"

namespace baton::test {
namespace {

constexpr Duration disk_latency = 2ms;
constexpr std::uint64_t wall_clock = 1'000'000;

}  // namespace

FakeClient::FakeClient(World& world, client::Config config)
    : world_(world), core_(std::move(config), world.now()), routes_(1) {}

Time FakeClient::local_time() const {
  return Time(1h) + std::chrono::floor<Duration>((world_.now() - Time(1h)) * clock_rate);
}

client::Core& FakeClient::core() {
  core_.advance(local_time());
  return core_;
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

World::World() {
  broker.disk = {.broker = 1, .clock_offset = broker::greatest_age};
  start_broker();
}

FakeClient& World::add_client(Duration session_timeout, bool release_on_disconnect) {
  const auto make_secret = [this] {
    Secret secret;
    std::memcpy(secret.bytes.data(), &++counter_, sizeof counter_);
    return secret;
  };
  FakeClient& client = clients_.emplace_back(
      *this, client::Config{{"broker"}, session_timeout, 5s, "client", release_on_disconnect, make_secret});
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
    turn(broker);
    for (FakeClient& client : clients_) {
      outcomes += client.core_.output().outcomes.size();
      turn(client);
    }
    after_each_step();
    return outcomes;
  };
  if (take_turns() != 0) return;
  Time next = std::min(limit, events_.empty() ? never : events_.begin()->first);
  if (broker.replica) next = std::min(next, broker.replica->deadline());
  for (const FakeClient& client : clients_) {
    const Time deadline = client.core_.deadline();
    if (client.frozen || deadline == never) continue;
    next = std::min(next,
                    now_ + std::chrono::ceil<Duration>((deadline - client.local_time()) / client.clock_rate));
  }
  now_ = std::max(next, now_ + 1us);
  while (!events_.empty() && events_.begin()->first <= now_) events_.extract(events_.begin()).mapped()();
  take_turns();
}

void World::later(Duration delay, std::function<void()> event) {
  events_.emplace(now_ + delay, std::move(event));
}

void World::turn(FakeBroker& node) {
  if (!node.replica) return;
  node.replica->advance(now_);
  node.replica->flush();
  const broker::Output output = std::exchange(node.replica->output(), {});
  for (const auto& [route, frame] : output.frames) deliver(route, encode(frame));
  for (const auto& [route, client] : routes_) {
    if (output.greet_all) deliver(route, {});
  }
  if (auto batch = node.replica->take_batch()) node.unwritten.push_back(std::move(*batch));
  if (!node.unwritten.empty() && !node.disk_stalled && !std::exchange(node.writing, true)) {
    later(disk_latency, [this, &node] { write(node); });
  }
}

void World::write(FakeBroker& node) {
  node.writing = false;
  if (node.disk_stalled) return;
  for (broker::StoreBatch& batch : std::exchange(node.unwritten, {})) {
    for (broker::Change& change : batch.changes) node.disk.ledger.apply(std::move(change));
    node.disk.clock_offset = batch.clock_offset;
    node.replica->store_progressed(batch.ticket, {});
  }
}

void World::deliver(const broker::Route& route, const std::string& bytes) {
  const auto found = routes_.find(route);
  if (found == routes_.end() || found->second->cut_off) return;
  FakeClient& client = *found->second;
  if (!bytes.empty() && !client.on_receive(decode_broker_frame(bytes))) return;
  later(client.latency, [&client, bytes] {
    client.unread_.emplace_back([&client, bytes] {
      bytes.empty() ? client.core().greeted(0) : client.core().receive(0, decode_broker_frame(bytes));
    });
  });
}

void World::turn(FakeClient& client) {
  if (client.frozen) return;
  for (const auto& read : std::exchange(client.unread_, {})) read();
  client.core().flush();
  client::Output output = std::exchange(client.core_.output(), {});
  if (!output.reconnect.empty() && !client.cut_off) connect(client);
  for (const auto& [link, frame] : output.frames) {
    if (client.routes_[link].empty()) client.core_.send_failed(link);
    if (!client.routes_[link].empty() && !client.cut_off && client.on_send(frame)) inject(client, frame);
  }
  for (client::Outcome& outcome : output.outcomes) {
    if (!client.outcomes.emplace(outcome.call, outcome).second) throw std::logic_error("a call ended twice");
  }
  client.losses.insert(client.losses.end(), output.lost.begin(), output.lost.end());
}

void World::inject(FakeClient& client, const wire::ClientFrame& frame) {
  later(client.latency, [this, route = client.routes_[0], bytes = encode(frame)] {
    if (!routes_.contains(route)) return;
    wire::ClientFrame decoded = decode_client_frame(bytes);
    broker.replica->advance(now_);
    broker.replica->receive(route, decoded);
  });
}

void World::crash_broker() {
  for (FakeClient& client : clients_) client.routes_[0].clear();
  routes_.clear();
  broker.replica.reset();
  broker.unwritten.clear();
}

void World::start_broker() {
  broker.replica.emplace(broker.limits, broker.disk, wall_clock, now_);
  for (FakeClient& client : clients_) connect(client);
}

void World::restart_broker(Duration downtime) {
  crash_broker();
  run_for(downtime);
  start_broker();
}

void World::disconnect(FakeClient& client) {
  const broker::Route route = std::exchange(client.routes_[0], {});
  if (routes_.erase(route) == 0) return;
  broker.replica->advance(now_);
  broker.replica->disconnected(route);
}

void World::connect(FakeClient& client) {
  disconnect(client);
  if (!broker.replica) return;
  client.routes_[0] = std::to_string(++counter_);
  routes_[client.routes_[0]] = &client;
  deliver(client.routes_[0], {});
}

void World::kill(FakeClient& client) {
  client.frozen = true;
  disconnect(client);
}

}  // namespace baton::test

// The brokers' side of the world: their disks, their links to each other, and the arbiter.
#include "common/codec.h"
#include "tests/unit/world.h"

namespace baton::test {
namespace {

constexpr Duration disk_latency = 2ms;
constexpr Duration peer_latency = 100us;
constexpr Duration arbiter_latency = 1ms;
constexpr Duration arbiter_patience = 500ms;

}  // namespace

bool FakeBroker::notes(std::string_view text) const {
  const std::vector<std::string> notes = report().notes;
  return std::any_of(notes.begin(), notes.end(),
                     [text](const auto& note) { return note.find(text) != note.npos; });
}

// Reaches only the process that is running now.
void World::tell(FakeBroker& node, Duration delay, std::function<void()> event) {
  later(delay, [&node, process = node.config.process, event = std::move(event)] {
    if (node.replica && node.config.process == process) node.unread.push_back(event);
  });
}

void World::turn(FakeBroker& node) {
  if (!node.replica || node.frozen) return;
  node.replica->advance(now_);
  if (!std::exchange(node.reads_late, false)) {
    for (const auto& read : std::exchange(node.unread, {})) read();
  }
  for (std::size_t peer = 0; peer < node.config.peers.size(); ++peer) {
    node.replica->set_connected(peer, brokers[peer].replica.has_value());
  }
  node.replica->flush();

  const broker::ReplicaOutput output = std::exchange(node.replica->output(), {});
  for (const auto& [route, frame] : output.frames) deliver(node, route, encode(frame));
  for (const FakeClient& client : clients_) {
    if (output.greet_all) deliver(node, client.routes_[node.index], {});
  }
  for (const broker::peer::Frame& frame : output.published) {
    for (FakeBroker& peer : brokers) deliver(node, peer, frame, true);
  }
  for (const auto& [peer, frame] : output.to_peers) deliver(node, brokers[peer], frame, false);
  if (output.to_arbiter) arbitrate(node, *output.to_arbiter);
  for (const auto& [severity, line] : output.log) node.log += line + "\n";

  if (auto batch = node.replica->take_batch()) node.unwritten.push_back(std::move(*batch));
  if (!node.unwritten.empty() && !node.disk_stalled && !std::exchange(node.writing, true)) {
    later(disk_latency, [this, &node] { write(node); });
  }
}

void World::write(FakeBroker& node) {
  node.writing = false;
  if (node.disk_stalled) return;
  if (node.disk_full)
    return tell(node, 0us, [&node] { node.replica->store_progressed(node.written, "disk full"); });
  for (broker::StoreBatch& batch : std::exchange(node.unwritten, {})) {
    if (batch.replaces_all) node.disk.ledger = {};
    for (broker::Change& change : batch.changes) node.disk.ledger.apply(std::move(change));
    node.disk.clock_offset = batch.clock_offset;
    node.written = batch.ticket;
    tell(node, 0us, [&node, ticket = batch.ticket] { node.replica->store_progressed(ticket, {}); });
  }
}

void World::deliver(const FakeBroker& from, FakeBroker& to, const broker::peer::Frame& frame,
                    bool published) {
  if (&from != &to && (from.cut_from_peers || to.cut_from_peers || !to.on_peer_frame(frame))) return;
  const auto via = published ? std::optional(from.index) : std::nullopt;
  tell(to, peer_latency, [&to, via, bytes = broker::peer::encode(frame)] {
    broker::peer::Frame decoded = broker::peer::decode(bytes);
    to.replica->receive(via, decoded);
  });
}

void World::arbitrate(FakeBroker& node, const broker::ArbiterRequest& request) {
  const auto land = [this, request] {
    if (request.next && arbiter.record == request.expected) arbiter.record = *request.next;
  };
  const bool unreachable = arbiter.down || node.cut_from_arbiter;
  if (unreachable || (request.next && arbiter.swap_delay != Duration{})) {
    if (!unreachable) later(arbiter.swap_delay, land);
    return tell(node, arbiter_patience,
                [&node] { node.replica->receive({.failure = "the arbiter is down"}); });
  }
  land();
  tell(node, arbiter_latency, [&node, record = arbiter.record] { node.replica->receive({record}); });
}

void World::crash(FakeBroker& node) {
  for (FakeClient& client : clients_) routes_.erase(std::exchange(client.routes_[node.index], {}));
  node.replica.reset();
  node.unwritten.clear();
  node.written = 0;
  node.unread.clear();
  node.frozen = false;
}

void World::start(FakeBroker& node) {
  node.config.process = ++counter_ << 32;
  node.replica.emplace(node.config, node.disk, now_);
  for (FakeClient& client : clients_) connect(client, node.index);
}

void World::wipe(FakeBroker& node) {
  crash(node);
  node.disk = {.broker = ++counter_, .clock_offset = broker::greatest_age + 1h * node.index};
}

void World::restart_broker(Duration downtime) {
  crash(broker);
  run_for(downtime);
  start(broker);
}

FakeBroker& World::primary() {
  const auto rank = [](const FakeBroker& node) {
    return std::pair(node.report().epoch.number, node.report().primary);
  };
  const auto newest = [&] {
    return std::max_element(brokers.begin(), brokers.end(),
                            [&](auto& a, auto& b) { return rank(a) < rank(b); });
  };
  run_until([&] { return newest()->report().primary; });
  return *newest();
}

FakeBroker& World::standby() {
  const auto first = [this] {
    return std::find_if(brokers.begin(), brokers.end(),
                        [](const FakeBroker& node) { return node.report().in_sync; });
  };
  run_until([&] { return first() != brokers.end(); });
  return *first();
}

void World::await_all_in_sync() {
  run_until([this] {
    const wire::Epoch epoch = broker.report().epoch;
    return std::all_of(brokers.begin(), brokers.end(),
                       [this, epoch](const FakeBroker& node) {
                         const wire::Report report = node.report();
                         return (majority_ || report.epoch == epoch) && (report.primary || report.in_sync);
                       }) &&
           std::any_of(brokers.begin(), brokers.end(),
                       [](const FakeBroker& node) { return node.report().primary; });
  });
}

}  // namespace baton::test

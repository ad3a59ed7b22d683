// The brokers' side of the world: their disks, their links to each other, and the arbiter.
#include "common/wire/codec.h"
#include "tests/world/world.h"

namespace baton::test {
namespace {

constexpr Duration peer_latency = 100us;
constexpr Duration arbiter_latency = 500us;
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
  const Time now = node.clock.reading(now_);
  node.replica->advance(now);
  if (!std::exchange(node.reads_late, false)) {
    for (; !node.unread.empty(); node.unread.pop_front()) node.unread.front()();
  }
  for (std::size_t peer = 0; peer < node.config.peers.size(); ++peer) {
    node.replica->set_connected(peer,
                                brokers[peer].seems_connected.value_or(brokers[peer].replica.has_value()));
  }
  node.replica->flush();

  const broker::ReplicaOutput output = std::exchange(node.replica->output(), {});
  for (const auto& [severity, line, cause] : output.log) {
    node.log += line + "\n";
    weather_.logged(node.machine(), line);
  }
  deliver(node, output);
  for (const Caller* caller : callers_) {
    if (output.greet_all) deliver(node, caller->routes_[node.index], nullptr);
  }
  for (const broker::peer::Frame& frame : output.published) {
    for (FakeBroker& peer : brokers) deliver(node, peer, frame, true);
  }
  for (const auto& [peer, frame] : output.to_peers) deliver(node, brokers[peer], frame, false);
  if (output.to_arbiter) arbitrate(node, *output.to_arbiter, false);
  if (output.to_candidate) arbitrate(node, *output.to_candidate, true);
  if (auto record = node.replica->take_membership()) node.unwritten_membership = std::move(record);
  if (auto batch = node.replica->take_batch()) node.unwritten.push_back(std::move(*batch));
  node.due = node.clock.reaches(std::max(node.replica->deadline(), now));
  if (!node.replica->can_stop()) return;
  write(node);
  crash(node);
}

void World::write(FakeBroker& node) {
  node.writing = false;
  if (node.disk_stalled || !node.has_unwritten()) return;
  if (node.disk_full)
    return tell(node, 0us, [&node] { node.replica->store_progressed(node.written, "disk full"); });
  if (node.unwritten_membership) {
    node.disk.membership = *std::exchange(node.unwritten_membership, std::nullopt);
    tell(node, 0us, [&node, ticket = node.written] {
      node.replica->store_progressed(ticket, {});
      node.replica->membership_written();
    });
  }
  for (broker::StoreBatch& batch : std::exchange(node.unwritten, {})) {
    node.written = batch.ticket;
    tell(node, 0us, [&node, ticket = batch.ticket] { node.replica->store_progressed(ticket, {}); });
    node.disk.local = batch.local.value_or(node.disk.local);
    if (batch.changes.empty()) continue;
    if (batch.replaces_all) node.disk.ledger = {};
    for (broker::Change& change : batch.changes) node.disk.ledger.apply(std::move(change));
    node.disk.clock = batch.clock;
    node.disk.rebooted = false;
    node.disk.last_commit = node.written_at = batch.clock.at(node.clock.reading(now_));
    node.disk.origin = broker::Origin::home;
    node.disk.former_broker = 0;
  }
}

void World::deliver(const FakeBroker& from, FakeBroker& to, const broker::peer::Frame& frame,
                    bool published) {
  if (to.config.peers.empty()) return;
  if (&from != &to && (from.cut_from_peers || to.cut_from_peers || !to.on_peer_frame(frame))) return;
  // A broker that --peer names hears itself, which tells it nothing new after the first time.
  if (&from == &to && !std::holds_alternative<broker::peer::Beat>(frame.message)) return;
  weather_.sent(from.machine(), to.machine(), frame);
  const auto via = published ? std::optional(from.index) : std::nullopt;
  for (const Duration delay : weather_.trips(from.machine(), to.machine(), peer_latency)) {
    tell(to, delay, [&to, via, bytes = broker::peer::encode(frame)] {
      broker::peer::Frame decoded = broker::peer::decode(bytes);
      to.replica->receive(via, decoded);
    });
  }
}

// Every request gets one reply: the record, or after a while, a failure.
void World::arbitrate(FakeBroker& node, const broker::ArbiterRequest& request, bool is_candidate) {
  const Machine there{Machine::arbiter};
  const auto replied = std::make_shared<bool>(false);
  const auto reply = [&node, replied, is_candidate, call = request.call](broker::ArbiterReply answer) {
    if (std::exchange(*replied, true)) return;
    answer.call = call;
    is_candidate ? node.replica->receive_from_candidate(answer) : node.replica->receive(answer);
  };
  tell(node, arbiter_patience, [reply] { reply({.failure = "the arbiter is down"}); });
  FakeArbiter& asked = arbiters[request.arbiter];
  if (asked.down || node.cut_from_arbiter || node.cut_from_arbiter_named == request.arbiter) return;
  const Duration held_up = request.next ? asked.swap_delay : Duration{};
  for (const Duration delay : weather_.trips(node.machine(), there, arbiter_latency + held_up)) {
    later(delay, [=, this, &node, &asked, process = node.config.process] {
      const std::vector<Duration> back = weather_.trips(there, node.machine(), arbiter_latency);
      if (request.next && asked.record == request.expected) {
        asked.record = *request.next;
        weather_.swapped(node.machine(), asked.record, *replied, !back.empty());
      }
      if (!back.empty() && node.config.process == process)
        tell(node, back.front(), [reply, record = asked.record] { reply({record}); });
    });
  }
}

void World::crash(FakeBroker& node) {
  for (Caller* caller : callers_) {
    if (routes_.erase(caller->routes_[node.index]) != 0) caller->routes_[node.index].clear();
  }
  node.replica.reset();
  node.unwritten.clear();
  node.unwritten_membership.reset();
  node.written = 0;
  node.unread.clear();
  node.frozen = false;
}

void World::cut_power(FakeBroker& node) {
  for (Caller* caller : callers_) {
    if (routes_.erase(caller->routes_[node.index]) != 0) caller->routes_[node.index] = half_open;
  }
  node.seems_connected = true;
  crash(node);
}

// As the store reads it: no time has passed since the last write.
void World::reboot(FakeBroker& node, Time clock_reading) {
  crash(node);
  node.clock = {node.clock.rate, now_, clock_reading};
  node.disk.clock = {node.written_at, clock_reading};
  node.disk.rebooted = true;
}

void World::stop(FakeBroker& node) {
  tell(node, 0us, [&node] { node.replica->prepare_to_stop(); });
}

void World::start(FakeBroker& node) {
  node.config.process = ++counter_ << 32;
  node.replica.emplace(node.config, node.disk, node.clock.reading(now_), node.disk.membership);
  node.due = now_;
  node.seems_connected.reset();
  for (Caller* caller : callers_) {
    if (!caller->dead_ && caller->routes_[node.index] != half_open) connect(*caller, node.index);
  }
}

void World::wipe(FakeBroker& node) {
  crash(node);
  node.disk = {{.broker = ++counter_,
                .clock = {broker::GroupTime(broker::greatest_age + 1h * node.index), Time{}},
                .rebooted = true}};
  node.written_at = node.disk.clock.at(node.clock.reading(now_));
}

void World::move_folder(FakeBroker& node) {
  crash(node);
  broker::Stored& disk = node.disk;
  if (disk.origin == broker::Origin::home) {
    disk.origin = broker::Origin::moved;
    disk.former_broker = disk.broker;
  }
  disk.broker = ++counter_;
}

void World::copy_folder(const FakeBroker& from, FakeBroker& to, broker::Origin looks) {
  to.disk = from.disk;
  to.written_at = from.written_at;
  reboot(to, to.clock.reading(now_));  // The copy's clock readings are another machine's.
  move_folder(to);
  to.disk.origin = std::max(to.disk.origin, looks);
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

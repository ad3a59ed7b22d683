// The world's time, and the order in which things happen.
#include "tests/world/world.h"

namespace baton::test {
namespace {

broker::ArbiterName arbiter_named(const std::string& text) {
  using enum broker::Arbitration;
  if (text == "none") return {none, text};
  if (text.starts_with("witness://")) return {witness, text};
  if (text.starts_with("etcd://")) return {etcd, text};
  throw std::invalid_argument(text + " is not an arbiter");
}

}  // namespace

World::World(Deployment deployment) : World(deployment, calm_) {
  for (FakeBroker& node : brokers) start(node);
  await_all_in_sync();
}

World::World(Deployment deployment, Weather& weather)
    : brokers(deployment.brokers), weather_(weather), majority_(deployment.majority) {
  const bool grouped = brokers.size() > 1 && !majority_;
  for (std::size_t index = 0; index < brokers.size(); ++index) {
    FakeBroker& node = brokers[index];
    node.index = index;
    node.config = {.sync = deployment.sync,
                   .limits = {.session_timeout = deployment.cap, .earlier_session_timeout = deployment.cap},
                   .wall_clock = [this, &node] { return (wall_clock() + node.wall_clock_error).count(); },
                   .name_arbiter = arbiter_named};
    if (grouped) set_flags(node, deployment.has_arbiter ? first_arbiter : "none");
    wipe(node);
  }
}

void World::set_flags(FakeBroker& node, const std::string& arbiter) {
  node.config.arbiter = arbiter.empty() ? broker::ArbiterName{} : arbiter_named(arbiter);
  node.config.peers.clear();
  for (std::size_t peer = 0; peer < brokers.size() && !arbiter.empty(); ++peer)
    node.config.peers.push_back("broker" + std::to_string(peer));
}

void World::run_for(Duration duration) {
  const Time end = now_ + duration;
  prod_all();
  do step(end);
  while (now_ < end);
}

void World::run_until(const std::function<bool()>& condition, Duration limit) {
  prod_all();
  for (const Time end = now_ + limit; !condition(); step(end)) {
    if (now_ >= end) throw std::runtime_error("the condition is still false after " + format_duration(limit));
  }
}

// A test may have changed anything since time last passed.
void World::prod_all() {
  for (FakeBroker& node : brokers) node.due = now_;
  for (FakeRelay& relay : relays_) relay.due_ = now_;
}

// Takes the turns that a test's calls have made due, or else moves on to the next thing that happens.
void World::step(Time limit) {
  if (take_turns()) return;
  Time next = std::min(limit, events_.empty() ? never : events_.begin()->first);
  for (const FakeBroker& node : brokers) {
    if (node.replica && !node.frozen) next = std::min(next, node.due);
  }
  for (const FakeClient& client : clients_) {
    if (!client.frozen) next = std::min(next, client.due_);
  }
  for (const FakeRelay& relay : relays_) {
    if (relay.core && !relay.frozen) next = std::min(next, relay.due_);
  }
  steps_overdue_ = next <= now_ ? steps_overdue_ + 1 : 0;
  if (steps_overdue_ > 100)
    throw std::logic_error("a core's deadline stays in the past, so its shell would spin");
  now_ = std::max(next, now_ + 1us);
  while (!events_.empty() && events_.begin()->first <= now_) events_.extract(events_.begin()).mapped()();
  take_turns();
}

// As with real shells, a core runs only for an event or at its deadline. Returns whether a call ended.
bool World::take_turns() {
  for (FakeBroker& node : brokers) {
    if (!node.replica) continue;
    if (!node.frozen && (node.due <= now_ || !node.unread.empty())) turn(node);
    if (node.has_unwritten() && !node.disk_stalled && !std::exchange(node.writing, true))
      later(weather_.disk_delay(2ms), [this, &node] { write(node); });
  }
  for (FakeRelay& relay : relays_) {
    if (relay.core && !relay.frozen && (relay.due_ <= now_ || !relay.unread_.empty())) turn(relay);
  }
  bool call_ended = false;
  for (FakeClient& client : clients_) {
    if (!client.frozen && (client.due_ <= now_ || !client.unread_.empty())) call_ended |= turn(client);
  }
  return call_ended;
}

void World::later(Duration delay, std::function<void()> event) {
  events_.emplace(now_ + delay, std::move(event));
}

}  // namespace baton::test

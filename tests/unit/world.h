// The production cores, joined by an imaginary network, disk and clock. Nothing here sleeps.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "broker/replica/replica.h"
#include "client/core/core.h"

namespace baton::test {

using namespace std::chrono_literals;
using wire::Id;

class World;

struct FakeBroker {
  std::optional<broker::Replica> replica;  // Empty while it is down.
  broker::Limits limits;
  broker::Stored disk;
  bool disk_stalled = false;
  bool writing = false;
  std::vector<broker::StoreBatch> unwritten;
};

class FakeClient {
 public:
  FakeClient(World& world, client::Config config);

  Id ask(client::Wish wish);
  Id ask(const std::convertible_to<std::string> auto& name) { return ask({{name}}); }

  // Asks, and lets time pass until it is granted.
  Id hold(client::Wish wish);
  Id hold(const std::convertible_to<std::string> auto& name) { return hold({{name}}); }

  void release(Id entry) { core().release_unconfirmed(entry); }
  [[nodiscard]] bool holds(Id entry) { return core().remaining(entry) > Duration{}; }
  [[nodiscard]] bool granted(Id call) const { return outcomes.contains(call) && !outcomes.at(call).error; }
  [[nodiscard]] wire::Token token(Id call) const { return outcomes.at(call).number; }

  // Lets time pass until the call has ended.
  const client::Outcome& await(Id call);
  std::optional<ErrorCode> error_of(Id call);

  // Advanced to the present.
  client::Core& core();

  // Return false to lose the frame.
  std::function<bool(const wire::ClientFrame&)> on_send = [](const auto&) { return true; };
  std::function<bool(const wire::BrokerFrame&)> on_receive = [](const auto&) { return true; };

  Duration latency = 100us;
  double clock_rate = 1;
  bool frozen = false;
  bool cut_off = false;  // Frames vanish, and neither end is told.
  std::map<Id, client::Outcome> outcomes;
  std::vector<Id> losses;

 private:
  friend class World;
  [[nodiscard]] Time local_time() const;

  World& world_;
  client::Core core_;
  std::vector<broker::Route> routes_;  // For each broker. Empty while disconnected.
  std::deque<std::function<void()>> unread_;
};

class World {
 public:
  World();

  FakeClient& add_client(Duration session_timeout = 5s, bool release_on_disconnect = false);

  void run_for(Duration duration);

  // Throws if it is still false after `limit`.
  void run_until(const std::function<bool()>& condition, Duration limit = 120s);

  void crash_broker();  // Unwritten batches are lost.
  void start_broker();
  void restart_broker(Duration downtime = 100ms);

  void disconnect(FakeClient& client);
  void connect(FakeClient& client);
  void kill(FakeClient& client);

  // Hands the broker a frame as if `client` had just sent it.
  void inject(FakeClient& client, const wire::ClientFrame& frame);

  [[nodiscard]] Time now() const { return now_; }

  FakeBroker broker;
  std::function<void()> after_each_step = [] {};

 private:
  void step(Time limit);
  void later(Duration delay, std::function<void()> event);
  void turn(FakeBroker& node);
  void turn(FakeClient& client);
  void write(FakeBroker& node);
  void deliver(const broker::Route& route, const std::string& bytes);

  Time now_{1h};
  std::multimap<Time, std::function<void()>> events_;
  std::deque<FakeClient> clients_;
  std::map<broker::Route, FakeClient*> routes_;
  std::uint64_t counter_ = 0;
};

// Whether a frame carries a request or an event of this kind.
template <class Item, class Frame>
bool carries(const Frame& frame) {
  using Batch = std::conditional_t<std::is_same_v<Frame, wire::ClientFrame>, wire::Requests, wire::Events>;
  const auto* batch = std::get_if<Batch>(&frame);
  return batch != nullptr && std::any_of(batch->items.begin(), batch->items.end(),
                                         [](const auto& item) { return std::holds_alternative<Item>(item); });
}

// A filter that loses the first frame with such an item, and counts it.
template <class Item>
auto lose_first(int& lost) {
  return [&lost](const auto& frame) { return !carries<Item>(frame) || lost != 0 || ++lost == 0; };
}

}  // namespace baton::test

// The production cores, joined by an imaginary network, disk and clock. Nothing here sleeps.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "broker/relay/relay.h"
#include "broker/replica/replica.h"
#include "client/core/group_core.h"
#include "client/core/reentry.h"
#include "tests/world/fake_clock.h"
#include "tests/world/weather.h"

namespace baton::test {

using namespace std::chrono_literals;
using wire::Id;

class World;

struct Deployment {
  std::size_t brokers = 1;
  bool sync = true;
  bool has_arbiter = true;  // If there are several.
  bool majority = false;    // The brokers are independent, and clients ask them all.
  Duration cap = 60s;
};

struct FakeDisk : broker::Stored {
  broker::MembershipRecord membership;
};

struct FakeBroker {
  std::size_t index = 0;
  std::optional<broker::Replica> replica;  // Empty while it is down.
  broker::GroupConfig config;
  FakeDisk disk;
  FakeClock clock;
  Duration wall_clock_error{};
  Duration distance{};  // Added to each client's latency.
  bool disk_stalled = false;
  bool disk_full = false;
  bool frozen = false;
  bool reads_late = false;  // Its next turn comes before its sockets have caught up.
  bool cut_from_peers = false;
  bool cut_from_arbiter = false;
  std::string cut_from_arbiter_named;
  bool cut_from_clients = false;
  std::optional<bool> seems_connected;  // To its peers, if that is not the truth.

  // Return false to lose a frame on its way here.
  std::function<bool(const broker::peer::Frame&)> on_peer_frame = [](const auto&) { return true; };

  std::string log;

  [[nodiscard]] Machine machine() const { return {Machine::broker, index}; }
  [[nodiscard]] wire::Report report() const { return replica ? replica->self().report() : wire::Report{}; }
  [[nodiscard]] bool has_unwritten() const { return !unwritten.empty() || unwritten_membership; }
  [[nodiscard]] bool notes(std::string_view text) const;

  // The world's own.
  std::vector<broker::StoreBatch> unwritten;
  std::optional<broker::MembershipRecord> unwritten_membership;
  bool writing = false;
  std::uint64_t written = 0;
  broker::GroupTime written_at{broker::greatest_age};
  Time due;
  std::deque<std::function<void()>> unread;
};

// The one that a group starts with. An arbiter of any other name comes into being when it is first used.
inline constexpr const char* first_arbiter = "witness://first";

struct FakeArbiter {
  broker::Roster record;
  bool down = false;
  Duration swap_delay{};  // A swap is reported as failed, and lands this much later.
};

// Whatever connects to brokers: a client or a relay.
class Caller {
 public:
  Caller(World& world, Machine machine, std::size_t links)
      : world_(world), machine_(machine), routes_(links) {}
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  virtual ~Caller() = default;

  [[nodiscard]] Machine machine() const { return machine_; }

  // Return false to lose the frame.
  std::function<bool(const wire::ClientFrame&)> on_send = [](const auto&) { return true; };
  std::function<bool(const wire::BrokerFrame&)> on_receive = [](const auto&) { return true; };

  broker::Access access;                        // What brokers let its key do.
  std::optional<wire::Revision> sees_revision;  // In place of the one that brokers report.
  Duration latency = 100us;
  FakeClock clock;
  bool frozen = false;
  std::optional<client::Link> cut_from;
  bool cut_off = false;  // Frames vanish, and neither end is told.

 private:
  friend class World;
  friend class FakeClient;
  friend class FakeRelay;

  virtual client::LinkUser& advanced() = 0;  // To the present.
  void take(client::Link link, std::string_view bytes);

  World& world_;
  Machine machine_;
  bool dead_ = false;
  std::uint64_t life_ = 0;  // It rises when a relay crashes, so that nothing meant for it reaches the next.
  Time due_;
  std::vector<broker::ConnectionId> routes_;  // For each link. Empty while disconnected.
  std::deque<std::function<void()>> unread_;
};

class FakeClient;

class FakeRelay final : public Caller {
 public:
  using Caller::Caller;

  relay::Config config;
  std::optional<relay::Relay> core;  // Empty while it is down.

 private:
  friend class World;

  client::LinkUser& advanced() override;

  std::map<broker::ConnectionId, FakeClient*> connections_;
};

class FakeClient final : public Caller {
 public:
  FakeClient(World& world, std::size_t index, const client::Config& config, bool majority);

  [[nodiscard]] FakeRelay* relay() const { return relay_; }  // Null if it connects to the brokers.

  Id ask(client::ClaimSpec spec);
  Id ask(const std::convertible_to<std::string> auto& name) { return ask({{name}}); }

  // Asks, and lets time pass until it is granted.
  Id hold(client::ClaimSpec spec);
  Id hold(const std::convertible_to<std::string> auto& name) { return hold({{name}}); }

  void release(Id entry) { core().release_unconfirmed(entry); }
  [[nodiscard]] bool holds(Id entry) { return core().remaining(entry) > Duration{}; }
  [[nodiscard]] bool granted(Id call) const { return outcomes.contains(call) && !outcomes.at(call).error; }
  [[nodiscard]] wire::Token token(Id call) const { return outcomes.at(call).token; }

  // Lets time pass until the call has ended.
  const client::Outcome& await(Id call);
  std::optional<ErrorCode> error_of(Id call);

  // The true time at which held() turns false, going by its last turn. Asking disturbs nothing.
  [[nodiscard]] std::optional<Time> held_until(Id entry) const;

  // Advanced to the present.
  client::Reentry& core();
  client::GroupCore& group() { return core().group_for(client::Feature::oversight); }

  std::function<void()> after_turn = [] {};
  std::map<Id, client::Outcome> outcomes;
  std::vector<Id> losses;

 private:
  friend class World;

  client::LinkUser& advanced() override { return core(); }

  FakeRelay* relay_ = nullptr;
  Time advanced_to_;  // On its own clock.
  std::unique_ptr<client::Reentry> core_;
};

class World {
 public:
  // Returns once it has a primary, and its standbys are in sync.
  explicit World(Deployment deployment = {});

  // Starts no broker.
  World(Deployment deployment, Weather& weather);

  FakeClient& add_client(Duration session_timeout = 5s, bool release_on_disconnect = false,
                         std::optional<wire::Nest> parent = {});

  // The relay is running. Its clients know no other address.
  FakeRelay& add_relay(bool allows_admin = false, std::size_t most_clients = 1000);
  FakeClient& add_client(FakeRelay& relay, Duration session_timeout = 5s, bool release_on_disconnect = false);
  void crash(FakeRelay& relay);
  void start(FakeRelay& relay);

  // It takes the brokers for the members of one group, even if they are independent.
  FakeClient& add_client_of_one_group();

  void run_for(Duration duration);

  // Throws if it is still false after `limit`.
  void run_until(const std::function<bool()>& condition, Duration limit = 120s);

  void later(Duration delay, std::function<void()> event);

  void crash(FakeBroker& node);                       // Unwritten batches are lost.
  void cut_power(FakeBroker& node);                   // A crash that closes no connection.
  void reboot(FakeBroker& node, Time clock_reading);  // A crash after which its clock starts anew.
  void stop(FakeBroker& node);                        // As SIGTERM: it exits once it has handed over.
  void start(FakeBroker& node);
  void wipe(FakeBroker& node);
  void move_folder(FakeBroker& node);  // It is down afterwards.
  void copy_folder(const FakeBroker& from, FakeBroker& to, broker::Origin looks);
  void set_flags(FakeBroker& node, const std::string& arbiter);  // While it is down. Empty for a lone broker.
  void restart_broker(Duration downtime = 100ms);

  // Each lets time pass until there is one. The primary is that of the newest epoch.
  FakeBroker& primary();
  FakeBroker& standby();
  void await_all_in_sync();

  void connect(Caller& caller);
  void disconnect(Caller& caller, client::Link link);
  void reconnect(FakeClient& client) {
    client.relay_ != nullptr ? connect_to_relay(client) : connect(client);
  }
  void disconnect_from_relay(FakeClient& client);
  void kill(FakeClient& client);

  // Hands the broker a frame as if `caller` had just sent it.
  void inject(Caller& caller, const wire::ClientFrame& frame, client::Link link = 0);

  [[nodiscard]] Time now() const { return now_; }

  // It shows a real date, so that tokens and epochs are as large as they really get.
  [[nodiscard]] Duration wall_clock() const { return std::chrono::years(57) + now_.time_since_epoch(); }

  std::deque<FakeBroker> brokers;
  FakeBroker& broker = brokers.front();
  std::map<std::string, FakeArbiter> arbiters;
  FakeArbiter& arbiter = arbiters[first_arbiter];

 private:
  void step(Time limit);
  bool take_turns();
  void prod_all();
  void turn(FakeBroker& node);
  bool turn(FakeClient& client);
  void turn(FakeRelay& relay);
  void write(FakeBroker& node);
  client::Config client_config(std::size_t links, Duration session_timeout, bool release_on_disconnect);
  void send(Caller& caller, const client::Output& output);
  void deliver(const FakeBroker& from, const broker::Output& output);
  void deliver(const FakeBroker& from, const broker::ConnectionId& route, const wire::BrokerFrame* frame);
  void deliver(FakeRelay& from, const broker::ConnectionId& to, const std::string& bytes);
  void travel(Machine from, Caller& to, client::Link link, Duration usual, const std::string& bytes);
  void deliver(const FakeBroker& from, FakeBroker& to, const broker::peer::Frame& frame, bool published);
  void arbitrate(FakeBroker& node, const broker::ArbiterRequest& request, bool is_candidate);
  void tell(FakeBroker& node, Duration delay, std::function<void()> event);
  void tell(FakeRelay& relay, Duration delay, std::function<void()> event);
  void connect(Caller& caller, client::Link link);

  void send_to_relay(FakeClient& client, const client::Output& output);
  void connect_to_relay(FakeClient& client);
  [[nodiscard]] FakeClient* client_at(const broker::Route& route) const;

  // Stands for a connection whose other end has lost power.
  static constexpr const char* half_open = "half open";

  Weather calm_;
  Weather& weather_;
  bool majority_;
  Time now_ = world_start;
  std::multimap<Time, std::function<void()>> events_;
  std::deque<FakeClient> clients_;
  std::deque<FakeRelay> relays_;
  std::vector<Caller*> callers_;  // Those that connect to the brokers.
  std::map<broker::ConnectionId, Caller*> routes_;
  std::uint64_t counter_ = 0;
  int steps_overdue_ = 0;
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

#pragma once

#include "tests/scenarios/runner/arguments.h"
#include "tests/world/world.h"

namespace baton::scenario {

using test::FakeBroker;
using test::FakeClient;

// A call that a client has made. An acquire's call goes on to stand for its hold.
struct Call {
  enum class Kind : std::uint8_t { acquire, detached_acquire, sleep, check, evict, revoke, other };

  FakeClient* client = nullptr;
  wire::Id id = 0;
  Kind kind = Kind::other;
};

// One run of a story: its world, the names that it has given to things, and what it prints.
class Scene {
 public:
  void begin(const test::Deployment& deployment);
  test::World& world();

  void name(const std::string& name, FakeClient& client) { clients_.emplace(unused(name), &client); }
  void name(const std::string& name, FakeBroker& broker) { brokers_.emplace(unused(name), &broker); }
  void name(const std::string& name, const Call& call) { calls_.emplace(unused(name), call); }

  [[nodiscard]] bool is_client(const std::string& name) const { return clients_.contains(name); }
  [[nodiscard]] Lines client_names() const { return keys_of(clients_); }
  FakeClient& client(const std::string& name) { return *look_up(clients_, "client", name); }
  const Call& call(const std::string& name) { return look_up(calls_, "call", name); }
  [[nodiscard]] std::string name_of_call(const FakeClient& client, wire::Id id) const;

  // For "primary" and "standby", it lets time pass until there is one.
  FakeBroker& broker(const std::string& name);

  void print(std::string line) { output_.push_back(std::move(line)); }
  Lines take_output() { return std::exchange(output_, {}); }

  // How many frames to or from the client have been dropped on purpose.
  std::uint32_t& dropped(const FakeClient& client) { return dropped_[&client]; }

  void start_timer() { timer_ = world().now(); }
  Duration elapsed();

 private:
  [[nodiscard]] const std::string& unused(const std::string& name) const;

  std::optional<test::World> world_;
  std::map<std::string, FakeClient*> clients_;
  std::map<std::string, FakeBroker*> brokers_;
  std::map<std::string, Call> calls_;
  std::map<const FakeClient*, std::uint32_t> dropped_;
  std::optional<Time> timer_;
  Lines output_;
};

}  // namespace baton::scenario

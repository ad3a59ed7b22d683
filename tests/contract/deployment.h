// Real brokers in each of the shapes that a Client can be given, behind one face.
#pragma once

#include <deque>
#include <future>
#include <string>
#include <vector>

#include "tests/support/fixtures.h"
#include "tests/support/relay.h"

namespace baton::test {

// The --max-session-timeout of an aged majority, and so its clients' session timeout.
inline constexpr std::chrono::milliseconds small_cap = 2 * short_lease;

struct Shape {
  std::size_t groups = 1;  // More than one make a majority.
  std::size_t members = 1;
  bool sync = true;
  bool crashes = false;  // Whether crash_if_planned() does.
  bool keyed = false;
  bool relayed = false;  // Its clients have no key, and know only a relay.
  bool aged = false;     // Whether a majority's brokers are old enough to count when one is missing.
};

// These run the test once for each.
Shape each_shape();  // Each of each_group(), and a majority of three.
Shape each_group();  // A single broker, a pair with and without keys, and a pair behind a relay.
Shape each_crash();  // A restart, and a failover in sync, in async, with keys and behind a relay.
Shape each_group_or_crash();

class Deployment {
 public:
  explicit Deployment(const Shape& shape);

  Group& group(std::size_t index = 0) { return groups_.at(index); }
  Member& broker(std::size_t index) { return group(index)[0]; }

  // For a client that no outage or busy machine should trouble.
  [[nodiscard]] ClientOptions options();

  // A new client, which lasts as long as the deployment.
  Client& client(const std::string& label = {});
  Client& client(ClientOptions options) { return clients_.emplace_back(std::move(options)); }

  // A client in another process, whose session ends `short_lease` after it does.
  [[nodiscard]] Worker worker() const;

  // A new client's wait, which is last in line by the time that this returns.
  Pending enqueue(const std::string& name, const AcquireOptions& options = {});

  // Whether a new client's try succeeds. If so, it releases again.
  [[nodiscard]] bool admits(const std::string& name, const AcquireOptions& options = {});

  // These wait until it is so in every group that has a member awake.
  void await_holders(const std::string& name, std::size_t count);
  void await_waiters(const std::string& name, std::size_t count);

  // Kills the first group's primary. Only a single broker is started again. Then waits for whoever was
  // waiting for a lock to be back in line.
  void crash();
  void crash_if_planned();

 private:
  [[nodiscard]] std::vector<Group*> groups_awake();

  Shape shape_;
  std::deque<Group> groups_;
  std::optional<Relay> relay_;
  std::deque<Client> clients_;
};

// Makes a blocking call on a thread of its own. The call must end by itself, as by a timeout.
template <class Call>
auto in_background(Call call) {
  return std::async(std::launch::async, std::move(call));
}

template <class Result>
bool has_ended(const std::future<Result>& call) {
  return call.wait_for(0s) == std::future_status::ready;
}

// How long a test looks for something that must not happen.
inline constexpr std::chrono::milliseconds a_while = 100ms;

inline const AcquireOptions as_reader = {.mode = Mode::shared};

// Has each client's thread add to a counter `rounds` times under one lock, and checks that none overlapped
// and that tokens rose.
void check_exact_count(const std::vector<Client*>& clients, int rounds, const AcquireOptions& options = {});

}  // namespace baton::test

// What the driver needs of a lock service. A new peer is one file here, one entry in peers.cpp, and its
// name in the workloads that it takes part in.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace baton::bench {

// One client of a service, used by one thread. Failures throw.
class Connection {
 public:
  // Called with the index of a name while that name is held. Returns whether to acquire it again.
  using OnGrant = std::function<bool(std::size_t)>;

  virtual ~Connection() = default;

  // Blocks until `name` is held. One name is held at a time, and the string outlives the hold.
  virtual void acquire(const std::string& name) = 0;
  virtual void release() = 0;

  // Keeps one acquire in flight for each of `names`, and releases each after its `on_grant`. The calls
  // come one at a time. Returns when every name has been declined.
  virtual void pipeline(const std::vector<std::string>& /*names*/, const OnGrant& /*on_grant*/) {
    throw std::logic_error("this peer has no pipeline");
  }

  // The same client for another thread, or null if each thread needs its own.
  [[nodiscard]] virtual std::unique_ptr<Connection> share() const { return nullptr; }
};

// Owns a peer's running servers. It must start no thread, because workers are forked from its process.
class Service {
 public:
  virtual ~Service() = default;

  // Called in a worker process.
  [[nodiscard]] virtual std::unique_ptr<Connection> connect() const = 0;

  // The processes whose CPU time is the server's, along with their children's.
  [[nodiscard]] virtual std::vector<pid_t> servers() const = 0;

  // The command line that runs `true` under a lock.
  [[nodiscard]] virtual std::vector<std::string> command(const std::string& /*name*/) const {
    throw std::logic_error("this peer has no command");
  }

  // What tells the Python worker which library to use, and where to connect.
  [[nodiscard]] virtual std::vector<std::string> python_arguments() const {
    throw std::logic_error("this peer has no Python client");
  }
};

// The peer is not installed, which skips it and fails nothing.
class Missing : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class Kind { baton, rival, floor };

struct Peer {
  std::string_view name;
  Kind kind = Kind::rival;
  std::string_view method;
  std::string_view stores;
  std::string_view waits_for;
  std::function<std::unique_ptr<Service>()> start;
  bool needs_warming = false;  // Its server is compiled as it runs.
};

// The peer that the others are compared with.
inline constexpr std::string_view subject = "baton";

// Given the addresses of a user's own brokers, Baton is those, and its other deployments are left out.
std::vector<Peer> all_peers(const std::vector<std::string>& own_brokers = {});

std::unique_ptr<Service> start_redis();
std::unique_ptr<Service> start_secure_redis();
std::unique_ptr<Service> start_postgres();
std::unique_ptr<Service> start_zookeeper();
std::unique_ptr<Service> start_etcd();
std::unique_ptr<Service> start_tcp_echo();
std::unique_ptr<Service> start_zmq_echo();

}  // namespace baton::bench

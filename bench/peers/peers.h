// What the driver needs of a lock service. A new peer is one file here, and one entry in peers.cpp.
#pragma once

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

  // Blocks until `name` is held. One name is held at a time.
  virtual void acquire(const std::string& name) = 0;
  virtual void release() = 0;

  // Keeps one acquire in flight for each of `names`, and releases each after its `on_grant`. The calls
  // come one at a time. Returns when every name has been declined.
  virtual void pipeline(const std::vector<std::string>& names, const OnGrant& on_grant) = 0;
};

// Owns a peer's running servers. It must start no thread, because workers are forked from its process.
class Service {
 public:
  virtual ~Service() = default;

  // Called in a worker process.
  [[nodiscard]] virtual std::unique_ptr<Connection> connect() const = 0;
};

// The peer is not installed, which skips it and fails nothing.
class Missing : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Peer {
  std::string_view name;
  std::string_view method;  // How it is driven, and what it stores and waits for.
  std::unique_ptr<Service> (*start)();
};

// The peer that the others are compared with.
inline constexpr std::string_view subject = "baton";

const std::vector<Peer>& all_peers();

std::unique_ptr<Service> start_baton();
std::unique_ptr<Service> start_redis();

}  // namespace baton::bench

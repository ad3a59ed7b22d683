#pragma once

#include <memory>
#include <vector>

#include "client/core/core.h"
#include "common/address.h"
#include "common/posix.h"

namespace baton::detail {

// A DEALER socket for each broker, and the traffic between them and the core. Only wait() may be called
// without the engine's lock.
class Links {
 public:
  // Rings `looked_up` when a host name has an answer, which finish_lookups() then uses.
  Links(const std::vector<Address>& brokers, const std::shared_ptr<Doorbell>& looked_up);
  Links(const Links&) = delete;
  Links& operator=(const Links&) = delete;
  ~Links();

  // Readable when wait() would not block.
  [[nodiscard]] int fd() const { return epoll_.get(); }

  // Returns the links that have news, as bits, for receive().
  [[nodiscard]] std::uint64_t wait(int timeout_ms) const;

  // While set, wait() returns at once.
  void set_interrupted(bool interrupted);

  // Returns the links that it used. A send can swallow the news of a frame, so they must be read next.
  std::uint64_t send(client::Core& core);
  void receive(std::uint64_t links, client::Core& core);

  void finish_lookups(client::Core& core);
  void close();

 private:
  struct Connection;
  struct Sockets;

  void connect(client::Link link);
  void watch(int fd, std::uint64_t bit);

  FileDescriptor epoll_;
  Doorbell interrupt_;
  bool interrupted_ = false;
  std::unique_ptr<Sockets> sockets_;
};

inline constexpr std::size_t most_brokers = 63;

}  // namespace baton::detail

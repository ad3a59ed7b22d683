#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "client/core/link_user.h"
#include "client/runtime/link.h"

namespace baton::detail {

// A connection to each broker, and the traffic between them and the core. Only wait() may be called
// without the engine's lock.
class Links {
 public:
  // Rings `looked_up` when a host name has an answer, which finish_lookups() then uses.
  Links(const std::vector<Address>& brokers, ConnectionOptions options,
        const std::shared_ptr<Doorbell>& looked_up);

  // Readable when wait() would not block.
  [[nodiscard]] int fd() const { return epoll_.get(); }

  // Returns the links that have news, as bits, for receive().
  [[nodiscard]] std::uint64_t wait(int timeout_ms) const;

  // While set, wait() returns at once.
  void set_interrupted(bool interrupted);

  void send(client::LinkUser& core);
  void receive(std::uint64_t links, client::LinkUser& core);

  void finish_lookups(client::LinkUser& core);
  void close();

 private:
  void report_key_trouble(client::Link link, client::LinkUser& core);

  const ConnectionOptions options_;
  FileDescriptor epoll_;
  Doorbell interrupt_;
  bool interrupted_ = false;
  std::deque<Link> links_;
};

inline constexpr std::size_t most_brokers = 63;

}  // namespace baton::detail

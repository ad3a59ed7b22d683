#pragma once

#include <unordered_map>
#include <utility>

#include "broker/base/route.h"

namespace baton::relay {

using broker::ConnectionId;

struct LocalClient {
  std::uint64_t number = 0;
  bool wants_session = false;
  Time searching_until;          // Its last search found no primary, and its next would come by then.
  wire::Stamp last_heartbeat{};  // On the client's clock.

  // What it has sent in the latest window, and when it may next pass a heartbeat beyond its share.
  std::uint64_t window = 0;
  std::size_t bytes = 0;
  Time next_favour;
};

// The connections that a relay serves. A number is never used twice, so a late reply reaches nobody else.
class LocalClients {
 public:
  explicit LocalClients(std::size_t most) : most_(most) {}

  // Returns null for a new connection if there is no room.
  LocalClient* admit(const ConnectionId& connection) {
    if (const auto known = by_connection_.find(connection); known != by_connection_.end())
      return &known->second;
    if (size() >= most_) return nullptr;
    connections_[++last_number_] = connection;
    return &(by_connection_[connection] = {last_number_});
  }

  // Returns its number, or 0 if it had none.
  std::uint64_t erase(const ConnectionId& connection) {
    const auto node = by_connection_.extract(connection);
    if (node.empty()) return 0;
    connections_.erase(node.mapped().number);
    return node.mapped().number;
  }

  [[nodiscard]] const ConnectionId* connection_of(std::uint64_t number) const {
    const auto found = connections_.find(number);
    return found == connections_.end() ? nullptr : &found->second;
  }

  [[nodiscard]] std::size_t size() const { return by_connection_.size(); }

 private:
  std::size_t most_;
  std::unordered_map<ConnectionId, LocalClient> by_connection_;
  std::unordered_map<std::uint64_t, ConnectionId> connections_;
  std::uint64_t last_number_ = 0;
};

}  // namespace baton::relay

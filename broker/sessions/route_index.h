#pragma once

#include <map>
#include <set>
#include <vector>

#include "broker/base/route.h"

namespace baton::broker {

// Which sessions use each route, and so each connection.
class RouteIndex {
 public:
  void add(const Route& route, wire::SessionId session) {
    by_connection_[route.connection].emplace(route.client, session);
    direct_ += route.is_relayed() ? 0 : 1;
  }

  void erase(const Route& route, wire::SessionId session) {
    const auto users = by_connection_.find(route.connection);
    users->second.erase({route.client, session});
    if (users->second.empty()) by_connection_.erase(users);
    direct_ -= route.is_relayed() ? 0 : 1;
  }

  // A route that is not relayed stands for its whole connection, with all that a relay carries on it.
  [[nodiscard]] std::vector<wire::SessionId> sessions_on(const Route& route) const {
    std::vector<wire::SessionId> ids;
    const auto users = by_connection_.find(route.connection);
    if (users == by_connection_.end()) return ids;
    for (auto user = users->second.lower_bound({route.client, 0});
         user != users->second.end() && (!route.is_relayed() || user->first == route.client); ++user) {
      ids.push_back(user->second);
    }
    return ids;
  }

  [[nodiscard]] std::size_t count_on(const ConnectionId& connection) const {
    const auto users = by_connection_.find(connection);
    return users == by_connection_.end() ? 0 : users->second.size();
  }

  [[nodiscard]] std::size_t count_direct() const { return direct_; }

 private:
  std::map<ConnectionId, std::set<std::pair<std::uint64_t, wire::SessionId>>> by_connection_;
  std::size_t direct_ = 0;
};

}  // namespace baton::broker

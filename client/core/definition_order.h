#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "client/core/context.h"

namespace baton::client {

// The calls that define each name, oldest first. Only the oldest is sent, since a recovering broker could
// put it off and accept the next, which the oldest would then overwrite.
class DefinitionOrder {
 public:
  // Returns whether it is the oldest.
  bool join(const std::string& name, Id call) { return is_oldest(calls_.emplace(name, call).first); }

  // Returns the call that is the oldest because of that, or 0.
  Id leave(const std::string& name, Id call) {
    const auto place = calls_.find({name, call});
    const bool was_oldest = is_oldest(place);
    const auto next = calls_.erase(place);
    return was_oldest && next != calls_.end() && next->first == name ? next->second : 0;
  }

  [[nodiscard]] std::vector<Id> calls_for(const std::string& name) const {
    std::vector<Id> ids;
    for (auto place = calls_.lower_bound({name, 0}); place != calls_.end() && place->first == name; ++place)
      ids.push_back(place->second);
    return ids;
  }

 private:
  using Places = std::set<std::pair<std::string, Id>>;

  [[nodiscard]] bool is_oldest(Places::const_iterator place) const {
    return place == calls_.begin() || std::prev(place)->first != place->first;
  }

  Places calls_;
};

}  // namespace baton::client

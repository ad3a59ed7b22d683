// When holds will end, and so when their lock can pass on.
#pragma once

#include <queue>

#include "broker/http/views.h"
#include "broker/primary/primary.h"

namespace baton::broker::http {

// What will become of a hold if its holder does nothing more.
struct Outlook {
  wire::Boxed<wire::Trouble> trouble;
  bool is_over = false;
  GroupTime ends = group_never;
  bool ends_with_minimum = false;
  bool is_abandoned = false;  // Nobody can be expected to release or renew it.
};

Outlook outlook_of(const Claim& hold, const Sessions& sessions, GroupTime now);

// Works out when a name's abandoned holds will have made room for its first waiter, or for a newcomer.
class Forecaster {
 public:
  explicit Forecaster(const Entry& entry);

  // Call this for each of the holds.
  void add(const Claim& hold, const Outlook& outlook);

  // Nothing, unless an abandoned hold is in the way.
  [[nodiscard]] std::optional<Forecast> forecast(const Entry& entry, const Claims& claims,
                                                 GroupTime now) const;

 private:
  std::size_t units_needed_ = 0;
  std::size_t units_found_ = 0;
  // The ends and units of the soonest holds that are enough, with the last on top.
  std::priority_queue<std::pair<GroupTime, std::size_t>> soonest_;
};

// Another of a wait's names that it cannot have yet, or null.
const Entry* other_name_needed(const Claim& wait, const Pauses& pauses);

}  // namespace baton::broker::http

// What the table and the JSON of a history have in common.
#pragma once

#include <baton/oversight.h>
#include <fmt/chrono.h>

#include "client/src/names.h"

namespace baton::cli {

// As in 2026-01-02T03:04:05.678Z.
inline std::string time_text(WallTime time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(seconds.time_since_epoch().count()),
                     (time - seconds) / std::chrono::milliseconds(1));
}

void in_order_of_time(const History& past, const auto& visit) {
  auto action = past.actions.begin();
  for (const PastHold& hold : past.holds) {
    for (; action != past.actions.end() && action->at < hold.granted_at; ++action) visit(*action);
    visit(hold);
  }
  for (; action != past.actions.end(); ++action) visit(*action);
}

}  // namespace baton::cli

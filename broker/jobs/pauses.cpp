#include "broker/jobs/pauses.h"

#include "broker/table/entry.h"
#include "common/base/text.h"

namespace baton::broker {

Pauses::Pauses(const Facts& facts) {
  for (const auto& [key, record] : facts.all()) {
    if (std::holds_alternative<fact::Paused>(record.fact)) add(record);
  }
}

void Pauses::add(const FactRecord& pause) { by_prefix_[pause.name] = pause; }
void Pauses::remove(const std::string& prefix) { by_prefix_.erase(prefix); }

// The last prefix that sorts no later than the name either starts it, or shows how much of it any other
// could.
const FactRecord* Pauses::find(std::string_view name) const {
  for (auto after = by_prefix_.upper_bound(name); after != by_prefix_.begin();
       after = by_prefix_.upper_bound(name)) {
    const auto& [prefix, pause] = *std::prev(after);
    if (name.starts_with(prefix)) return &pause;
    name = {name.begin(), std::ranges::mismatch(name, prefix).in1};
  }
  return nullptr;
}

const FactRecord* Pauses::over(const Claim& wait) const {
  const FactRecord* pause = nullptr;
  if (!empty())
    all_parts(wait, [&](const Claim& part) { return (pause = find(part.entry->name)) == nullptr; });
  return pause;
}

const FactRecord* Pauses::over(const wire::Acquire& request) const {
  for (std::size_t part = 0; !empty() && part <= request.also.size(); ++part) {
    if (const FactRecord* pause = find(name_of(request, part))) return pause;
  }
  return nullptr;
}

std::vector<wire::PauseRow> Pauses::list(std::string_view prefix, const Access& access, GroupTime now) const {
  std::vector<wire::PauseRow> rows;
  for (const auto& [paused, pause] : by_prefix_) {
    if (overlaps(paused, prefix) && access.reaches_some_of(paused)) rows.push_back(row_of_pause(pause, now));
  }
  return rows;
}

wire::PauseRow row_of_pause(const FactRecord& pause, GroupTime now) {
  const auto& [reason, label, since] = std::get<fact::Paused>(pause.fact);
  return {pause.name, reason, label, pause.user, std::max(now - since, Duration(1))};
}

std::string describe_pause(const FactRecord* pause) {
  if (pause == nullptr) return {};
  const std::string& reason = std::get<fact::Paused>(pause->fact).reason;
  return (pause->name.empty() ? "every name" : quoted(pause->name)) + " is paused" +
         (reason.empty() ? "" : ": " + escaped(reason));
}

}  // namespace baton::broker

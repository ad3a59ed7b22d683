#include "broker/http/outlook.h"

#include "broker/claims/listing.h"

namespace baton::broker::http {

Outlook outlook_of(const Claim& hold, const Sessions& sessions, GroupTime now) {
  if (hold.ending) return {.is_over = true, .ends = now, .is_abandoned = true};
  Outlook outlook{.trouble = trouble_of(hold, sessions, now),
                  .is_over = hold.session != 0 && sessions.at(hold.session).phase() == Phase::closed};
  outlook.is_abandoned = outlook.trouble || outlook.is_over || (hold.session == 0 && !hold.details->handle);
  // The lease of a healthy holder keeps moving, so only its TTL is an end.
  outlook.ends = outlook.is_abandoned ? now + time_to_pass_on(hold, sessions, now) : hold.ends();
  if (hold.details && hold.details->min_hold != Duration{}) {
    const GroupTime minimum_ends = hold.since + hold.details->min_hold;
    outlook.ends_with_minimum = minimum_ends >= outlook.ends;
    outlook.ends = std::max(outlook.ends, minimum_ends);
  }
  return outlook;
}

Forecaster::Forecaster(const Entry& entry) {
  if (entry.holders == 0) return;
  const Kind held = entry.first_holder->kind;
  const Kind newcomer = is_counted(held) ? Kind{held.mode, 1, held.limit} : Kind{};
  const Kind wanted = first_wait(entry) != nullptr ? first_wait(entry)->kind : newcomer;
  if (has_room(entry, wanted)) return;
  const bool needs_all = entry.mixed || conflicts(held, wanted);
  units_needed_ = needs_all ? entry.units : entry.units + wanted.units - capacity(wanted);
}

void Forecaster::add(const Claim& hold, const Outlook& outlook) {
  if (units_needed_ == 0 || !outlook.is_abandoned) return;
  soonest_.emplace(outlook.ends, hold.kind.units);
  units_found_ += hold.kind.units;
  for (; units_found_ - soonest_.top().second >= units_needed_; soonest_.pop())
    units_found_ -= soonest_.top().second;
}

std::optional<Forecast> Forecaster::forecast(const Entry& entry, const Claims& claims, GroupTime now) const {
  if (soonest_.empty()) return std::nullopt;
  if (units_found_ < units_needed_) return Forecast{Forecast::other_holders};
  const Duration delay = std::max(soonest_.top().first - now, claims.next_turn(entry, now));
  if (claims.pauses().over(entry.name) != nullptr) return Forecast{Forecast::pause, delay};
  if (claims.recovery().is_running()) return Forecast{Forecast::recovery, delay};
  const Claim* first = first_wait(entry);
  if (first != nullptr && other_name_needed(*first, claims.pauses()) != nullptr)
    return Forecast{Forecast::other_name, delay};
  return Forecast{Forecast::nothing, delay};
}

const Entry* other_name_needed(const Claim& wait, const Pauses& pauses) {
  for (const Claim* part = wait.sibling; part != &wait; part = part->sibling) {
    const Entry& other = *part->entry;
    if (first_wait(other) != part || !has_room(other, part->kind) || pauses.over(other.name) != nullptr)
      return &other;
  }
  return nullptr;
}

}  // namespace baton::broker::http

#include "broker/replica/unarbitrated.h"

#include <fmt/core.h>

#include "broker/replica/relocation.h"

namespace baton::broker {

void Unarbitrated::advance(Time now) {
  for (const Peer* other : peers_.others()) note_epoch_led_by(*other);
  const Peer* primary = peers_.find(roster_.known().primary);
  if (primary != nullptr && primary->hello && primary->hello->assurance.process == member_.config().process)
    assured_since_ = primary->hello->assurance.since;
  // Left to itself, a quiet client may miss its primary too late for this broker to trust its copy.
  const bool is_silent = primary != nullptr && now >= primary->heard + timing::unarbitrated_alarm;
  if (!std::exchange(has_alerted_, is_silent) && is_silent) output_.greet_all = true;
}

// The roster alone may mean this broker's last process, which the primary drops without waiting.
bool Unarbitrated::is_in_sync() const {
  if (!roster_.known().has_standby(member_.id()) || !mirror_.is_whole()) return false;
  const Peer* primary = peers_.find(roster_.known().primary);
  return assured_since_ || (primary != nullptr && !primary->hello);
}

// It may have restarted since, and so have no roster to say so, or even have lost its folder.
void Unarbitrated::note_epoch_led_by(const Peer& other) {
  const wire::Epoch epoch = other.beat.epoch;
  if (!other.beat.led_epoch || epoch.group != member_.group().epoch.group) return;
  led_by_other_ = other.beat.primary ? epoch.number : std::max(led_by_other_, epoch.number);
}

bool Unarbitrated::has_seen_it_all() const {
  if (led_by_other_ > member_.group().epoch.number) return false;
  return is_in_sync() || roster_.known().primary == member_.id();
}

bool Unarbitrated::cannot_have_been_dropped(const Peer& primary, Time now) const {
  if (!is_in_sync()) return false;
  if (assured_since_ && now < *assured_since_ + timing::unarbitrated_trust) return true;
  // Another id at that address may be the primary's moved folder, which owes this broker nothing.
  if (primary.id != roster_.known().primary) return false;
  // Release 0.1 gives no assurance, which leaves only its last word to go by.
  const Time since = primary.hello ? assured_since_.value_or(Time{}) : primary.heard;
  // What it reads just after a pause of its own may be as old as the pause.
  return std::min(now, primary.closed_at) < since + timing::unarbitrated_trust &&
         primary.heard > peers_.long_pause_ended() + timing::silence;
}

Verdict Unarbitrated::verdict(Time leaderless_since, Time now) const {
  const std::vector<const Peer*> others = peers_.others();
  if (others.empty()) return {.needs = "--peer names only this broker: name the other one"};
  const Peer& other = *others.front();
  const Duration leaderless_for = now - leaderless_since;
  return other.is_live ? beside(other, leaderless_for, now) : without(other, leaderless_for, now);
}

// It has only now got a partner that could do without an arbiter.
bool Unarbitrated::is_new_pair(const Peer& other) const {
  const Roster& opening = member_.membership().arrangement().opening;
  return (member_.has_lone_folder() && other.beat.epoch.number == 0) ||
         (opening.primary == member_.id() && roster_.known() == opening);
}

Verdict Unarbitrated::beside(const Peer& other, Duration leaderless_for, Time now) const {
  if (peers_.mismatch(other) || other.beat.primary) return {};
  const std::string name = peers_.name_of(other);
  if (other.beat.successor == member_.id() && cannot_have_been_dropped(other, now))
    return {name + " handed over"};
  const GroupRecord& group = member_.group();
  // The other may yet act on a handover, or trust a copy from before this broker restarted.
  if (group.epoch.number != 0 && !is_new_pair(other) && leaderless_for < timing::unarbitrated_drop) return {};
  const bool led = led_stored_epoch(member_, peers_);
  if (std::tuple(group.epoch.number, led, member_.id()) <
      std::tuple(other.beat.epoch.number, other.beat.led_epoch, other.id)) {
    return {};
  }
  const bool is_first = group.epoch.number == 0 || (group.primary == 0 && led);
  // A beat that knows nothing of a later epoch may be from before it, and from a folder that is gone.
  const std::uint64_t newest = roster_.known().epoch.number;
  if (peers_.shows_own_data(other) && newest > std::max(group.epoch.number, other.beat.roster.epoch.number))
    return {};
  const bool has_every_commit = is_first || (led && peers_.shows_own_data(other));
  if (has_every_commit || has_seen_it_all())
    return {"neither was primary, and its data is the newest", {}, !has_every_commit};
  return {.needs =
              fmt::format("no primary, and {} may have been primary with data that is now missing: start it "
                          "with its own data folder, or if that is gone, run baton promote --force",
                          name)};
}

Verdict Unarbitrated::without(const Peer& other, Duration leaderless_for, Time now) const {
  const std::string name = peers_.name_of(other);
  if (!has_seen_it_all()) {
    if (leaderless_for < timing::silence) return {};
    if (member_.group().epoch.number == 0)
      return {.needs = "a new group starts once all its members are up: waiting for " + name};
    return {.needs =
                fmt::format("no primary, and this broker may not take over, since it has restarted or was "
                            "dropped, and may lack detached holds. Start {}, or if that is gone for good, "
                            "run baton promote --force",
                            name)};
  }
  if (now >= asked_at_ + timing::silence) {
    return {.needs =
                "no primary: with no arbiter, this broker takes over when a client that cannot reach the "
                "other asks"};
  }
  return {
      name + " is silent, and a client cannot reach it either", {}, !cannot_have_been_dropped(other, now)};
}

}  // namespace baton::broker

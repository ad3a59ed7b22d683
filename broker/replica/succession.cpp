#include "broker/replica/succession.h"

#include <fmt/core.h>

namespace baton::broker {
namespace {

using namespace std::chrono_literals;

// With no record to go by, clients may have seen epochs that no live broker has.
constexpr std::uint64_t blind_epoch_leap = 100;

}  // namespace

const Peer* Succession::leader() const {
  const std::uint64_t group = std::max(member_.group().epoch.group, roster_.known().epoch.group);
  const std::uint64_t least = std::max(member_.group().epoch.number, roster_.known().epoch.number);
  const Peer* best = nullptr;
  for (const Peer* peer : peers_.others()) {
    const wire::Epoch epoch = peer->beat.epoch;
    if (!peer->beat.primary || !peers_.is_live(*peer) || (group != 0 && epoch.group != group)) continue;
    if (epoch.number >= (best != nullptr ? best->beat.epoch.number : least)) best = peer;
  }
  return best;
}

std::optional<Takeover> Succession::advance(bool may_lead) {
  const bool is_led = leader() != nullptr;
  if (is_led) leaderless_since_ = member_.now;
  if (is_led) forced_at_ = never;
  if (!member_.has_arbiter()) alert_clients();

  Verdict verdict;
  if (forced_at_ != never) {
    verdict = {"an operator forced it", {}, true};
  } else if (!is_led) {
    verdict = member_.config.peers.empty() ? alone()
              : member_.has_arbiter()      ? with_arbiter()
                                           : without_arbiter();
  }
  needs_ = verdict.needs;
  const bool wanted = !verdict.why.empty() && may_lead && !peers_.has_met_clone();
  wanted_since_ = wanted ? std::min(wanted_since_, member_.now) : never;

  // A swap cannot be taken back, so a fresh read comes first, and any late beats with it.
  const bool is_free = !roster_.proposed() || (forced_at_ != never && !roster_.is_overwriting());
  if (wanted && is_free && !has_won() && roster_.read_since(wanted_since_)) propose(verdict);
  return has_won() ? proposal_ : std::nullopt;
}

// Left to itself, a quiet client may miss its primary too late for this broker to trust its copy.
void Succession::alert_clients() {
  const Peer* primary = peers_.find(roster_.known().primary);
  const bool is_silent = primary != nullptr && member_.now >= primary->heard + timing::unarbitrated_alarm;
  if (!std::exchange(has_alerted_, is_silent) && is_silent) member_.output.greet_all = true;
}

bool Succession::has_won() const {
  return proposal_ && roster_.known().primary == member_.id && roster_.known().epoch == proposal_->epoch;
}

void Succession::propose(const Verdict& verdict) {
  std::uint64_t group = std::max(member_.group().epoch.group, roster_.known().epoch.group);
  if (group == 0) group = member_.id;
  const bool leaps = verdict.blind && (roster_.is_record_lost() || !member_.has_arbiter());
  proposal_ = Takeover{{group, highest_epoch() + (leaps ? blind_epoch_leap : 1)}, verdict.why, verdict.blind};
  const Roster next{proposal_->epoch, 0, member_.id};
  forced_at_ != never ? roster_.overwrite(next) : roster_.swap(next);
}

std::uint64_t Succession::highest_epoch() const {
  std::uint64_t highest = std::max(member_.group().epoch.number, roster_.known().epoch.number);
  for (const Peer* peer : peers_.others()) {
    if (peer->beat.epoch.group == member_.group().epoch.group)
      highest = std::max(highest, peer->beat.epoch.number);
  }
  return highest;
}

Succession::Verdict Succession::alone() const {
  if (member_.group().primary == 0) return {"it is the only broker"};
  return {
      .needs =
          "its data folder is from a group, which may have a primary: start it with --peer and --arbiter, or "
          "if the others are gone for good, run baton promote --force"};
}

Succession::Verdict Succession::with_arbiter() const {
  const Roster& roster = roster_.known();
  if (roster_.is_record_lost()) return {};
  if (roster.empty()) return with_empty_record();
  if (roster.names(member_.id)) return {vacancy()};
  if (member_.now < leaderless_since_ + timing::silence) return {};
  std::string named;
  for (const Peer* peer : peers_.others()) {
    if (peer->id == 0 || roster.names(peer->id))
      named += (named.empty() ? "" : " or ") + peers_.name_of(*peer);
  }
  if (named.empty()) named = "the last primary";
  return {.needs =
              fmt::format("no primary, and this broker may not take over, since {}. Start {} with its data "
                          "folder, or if that is gone for good, run baton promote --force",
                          member_.group().epoch.number == 0 ? "its data folder is new or was wiped"
                                                            : "it was not in sync",
                          named)};
}

// A member that is not heard from may have an epoch, and holders.
Succession::Verdict Succession::with_empty_record() const {
  if (member_.group().epoch.number != 0) return {};
  for (const Peer* peer : peers_.others()) {
    if (!peers_.is_live(*peer) || !peers_.mismatch(*peer).empty()) {
      if (member_.now < leaderless_since_ + timing::silence) return {};
      return {.needs = fmt::format("a new group starts once all its members are up: waiting for {}",
                                   peers_.name_of(*peer))};
    }
    if (peer->beat.epoch.number == 0) continue;
    if (member_.now < leaderless_since_ + timing::silence) return {};
    return {.needs = fmt::format(
                "the arbiter has no record, but {} has data: run baton promote --force on that broker",
                peers_.name_of(*peer))};
  }
  return {"the group is new"};
}

// Why the primary that the roster names is no longer one, or nothing if it may be.
std::string Succession::vacancy() const {
  const Roster& roster = roster_.known();
  const bool waited = member_.now >= leaderless_since_ + timing::silence;
  // A standby has the better copy, so it goes first.
  if (roster.primary == member_.id) return waited || roster.standbys.empty() ? "it was the last primary" : "";
  const Peer* primary = peers_.find(roster.primary);
  if (primary == nullptr) return waited ? "the last primary is not there" : "";
  const std::string name = peers_.name_of(*primary);
  if (!peers_.is_live(*primary)) {
    return primary->closed_at != never
               ? "the connection to " + name + " closed"
               : name + " was silent for " + format_duration(member_.now - primary->heard);
  }
  if (primary->beat.successor == member_.id) return name + " handed over";
  return primary->beat.successor == 0 || waited ? name + " is no longer primary" : "";
}

Succession::Verdict Succession::without_arbiter() const {
  const std::vector<const Peer*> others = peers_.others();
  if (others.empty()) return {.needs = "--peer names only this broker: name the other one"};
  const Peer& other = *others.front();
  const GroupRecord& group = member_.group();
  const bool led = group.was_led_by(member_.id);
  // Until it has a copy, the roster may mean its last process, which the primary drops without waiting.
  const bool in_sync = roster_.known().has_standby(member_.id) && mirror_.is_whole();

  if (peers_.is_live(other)) {
    if (!peers_.mismatch(other).empty() || other.beat.primary) return {};
    if (other.beat.successor == member_.id) return {vacancy()};
    // The other must have had time to hear this broker too, or to act on its handover.
    if (member_.now < leaderless_since_ + timing::silence && led) return {};
    if (std::tuple(group.epoch.number, led, member_.id) <
        std::tuple(other.beat.epoch.number, other.beat.led_epoch, other.id)) {
      return {};
    }
    return {"neither was primary, and its data is the newest", {}, group.epoch.number != 0 && !led};
  }
  if (group.epoch.number == 0) return with_empty_record();
  if (member_.now >= asked_at_ + timing::silence ||
      (other.id == 0 && member_.now < leaderless_since_ + timing::silence)) {
    return {.needs =
                "no primary: with no arbiter, this broker takes over when a client that cannot reach the "
                "other asks"};
  }
  // What it reads just after a pause of its own may be as old as the pause.
  const bool just_now = std::min(member_.now, other.closed_at) < other.heard + timing::unarbitrated_trust &&
                        other.heard > peers_.long_pause_ended() + timing::silence;
  return {
      peers_.name_of(other) + " is silent, and a client cannot reach it either", {}, !(in_sync && just_now)};
}

}  // namespace baton::broker

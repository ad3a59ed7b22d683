#include "broker/replica/succession.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/replica/lease_bound.h"
#include "broker/replica/promotion.h"
#include "broker/replica/relocation.h"

namespace baton::broker {
namespace {

using namespace std::chrono_literals;

// Clients may have seen epochs that no live broker has. A record is no bound on them, since the group may
// have left its arbiter without this broker.
constexpr std::uint64_t blind_epoch_leap = 100;

// With no arbiter, the member that is gone may itself have leapt, without an operator's order.
constexpr std::uint64_t forced_epoch_leap = 2 * blind_epoch_leap;

// A session's id has room for 31 bits of its epoch, so this stops a few million short of that, in 2093.
std::uint64_t seconds_since_2026(std::uint64_t wall_clock) {
  constexpr std::uint64_t start = 1'767'225'600;
  constexpr std::uint64_t most = 2'140'000'000;
  return std::clamp(wall_clock / 1'000'000, start, start + most) - start;
}

std::optional<std::string> if_so(bool condition, std::string reason) {
  return condition ? std::optional(std::move(reason)) : std::nullopt;
}

}  // namespace

const Peer* Succession::leader() const {
  const std::uint64_t group = std::max(member_.group().epoch.group, roster_.known().epoch.group);
  const std::uint64_t least = std::max(member_.group().epoch.number, roster_.known().epoch.number);
  const Peer* best = nullptr;
  for (const Peer* peer : peers_.others()) {
    const wire::Epoch epoch = peer->beat.epoch;
    if (!peer->beat.primary || !peer->is_live || (group != 0 && epoch.group != group)) continue;
    if (epoch.number >= (best != nullptr ? best->beat.epoch.number : least)) best = peer;
  }
  return best;
}

std::optional<Takeover> Succession::advance(bool may_lead, Time now) {
  const bool is_led = leader() != nullptr;
  if (is_led) leaderless_since_ = now;
  if (is_led) forced_at_ = never;
  if (forced_at_ != never && harm_of_promotion(member_, peers_, roster_)) forced_at_ = never;
  if (!member_.has_arbiter()) unarbitrated_.advance(now);

  Verdict verdict;
  if (forced_at_ != never) {
    if (member_.store().is_stored(forced_ticket_) && member_.membership().is_written())
      verdict = {"an operator forced it", {}, true};
  } else if (member_.membership().latest().removed) {
    verdict = {.needs =
                   "it was removed by baton reconfigure --alone, and never takes over: stop it, or bring it "
                   "back with baton reconfigure --arbiter. If the lone broker is gone for good, run baton "
                   "promote --force"};
  } else if (is_its_own_peer()) {
    verdict = {.needs = "--peer names only this broker, under another name: name the other members"};
  } else if (!is_led && member_.membership().is_pledged(member_.group().epoch.number)) {
    verdict = pledged(now);
  } else if (!is_led && member_.is_alone()) {
    verdict = alone();
  } else if (!is_led && member_.has_arbiter()) {
    verdict = with_arbiter(now);
  } else if (!is_led && !member_.seeks_group()) {
    verdict = unarbitrated_.verdict(leaderless_since_, now);
  }
  needs_ = verdict.needs;
  const bool has_no_clone = peers_.has_looked_around() && !peers_.has_met_clone();
  const bool wanted = verdict.why && may_lead && has_no_clone;
  wanted_since_ = wanted ? std::min(wanted_since_, now) : never;

  // Not even a swap that was sent before a pledge, and has since been won, lets it lead.
  if (!member_.is_free_to_lead()) return std::nullopt;

  // A swap cannot be taken back, so a fresh read comes first, and any late beats with it.
  const bool is_free = !roster_.proposed() || (forced_at_ != never && !roster_.is_overwriting());
  if (wanted && is_free && !has_won() && roster_.read_since(wanted_since_, now)) propose(verdict, now);
  return has_won() ? proposal_ : std::nullopt;
}

// The order is stored first. A broker that crashed just after its swap would otherwise come back as the last
// primary, and not wait.
void Succession::force(Time now) {
  if (forced_at_ != never) return;
  forced_at_ = now;
  member_.membership().overrule();
  LocalFacts local = member_.store().local();
  local.forced_epoch = member_.group().epoch.number + 1;
  member_.store().set_local(local);
  forced_ticket_ = member_.store().last_ticket();
}

bool Succession::is_in_sync() const {
  if (!member_.has_arbiter()) return unarbitrated_.is_in_sync();
  return roster_.known().has_standby(member_.id()) && !roster_.is_record_lost();
}

bool Succession::has_won() const {
  return proposal_ && roster_.known().primary == member_.id() && roster_.known().epoch == proposal_->epoch;
}

void Succession::propose(const Verdict& verdict, Time now) {
  std::uint64_t group = std::max(member_.group().epoch.group, roster_.known().epoch.group);
  if (group == 0) group = member_.id();
  proposal_ = Takeover{{group, next_epoch(verdict)}, *verdict.why, verdict.blind};
  if (verdict.blind || member_.group().epoch.number == 0)
    proposal_->longest_lease = longest_lease(member_, peers_, roster_);
  const Roster next{proposal_->epoch, 0, member_.id()};
  forced_at_ != never ? roster_.overwrite(next, now) : roster_.swap(next, now);
}

std::uint64_t Succession::next_epoch(const Verdict& verdict) const {
  const bool is_forced = forced_at_ != never;
  if (!verdict.blind || (!is_forced && member_.has_arbiter())) return highest_epoch() + 1;
  const bool is_of_pair = !member_.has_arbiter() && member_.group().primary != 0;
  if (!is_of_pair || !is_forced) return highest_epoch() + blind_epoch_leap;
  // The other member may have been forced too, and only the wall clock can say which order came later.
  return std::max(highest_epoch() + forced_epoch_leap, seconds_since_2026(member_.config().wall_clock()));
}

std::uint64_t Succession::highest_epoch() const {
  std::uint64_t highest = std::max(member_.group().epoch.number, roster_.known().epoch.number);
  for (const Peer* peer : peers_.others()) {
    if (peer->beat.epoch.group == member_.group().epoch.group)
      highest = std::max(highest, peer->beat.epoch.number);
  }
  return highest;
}

// It would take itself for all the members of a new group, and found one beside the real one.
bool Succession::is_its_own_peer() const {
  return member_.group().epoch.number == 0 && !member_.config().peers.empty() && peers_.others().empty();
}

Verdict Succession::pledged(Time now) const {
  if (now < leaderless_since_ + timing::silence) return {};
  return {.needs = fmt::format(
              "no primary, and this broker may not take over, since {} went away in the middle of a change. "
              "Start it with its data folder, or if that is gone for good, run baton promote --force",
              peers_.name_of(member_.membership().latest().pledge.attempt.by))};
}

Verdict Succession::alone() const {
  if (member_.origin() == Origin::copied) {
    return {.needs =
                *doubt_about_move(member_, peers_) +
                ", so it may lack holds: use the original, or if that is gone for good, run baton promote "
                "--force"};
  }
  if (may_be_copy(member_, peers_)) {
    return {.needs = *doubt_about_move(member_, peers_) +
                     ": if this is the only one in use, start it without --peer and --arbiter"};
  }
  if (member_.has_lone_folder() || member_.group().epoch.number == 0) return {"it is the only broker"};
  return {
      .needs =
          "its data folder is from a group, which may have a primary: start it with --peer and --arbiter, or "
          "if the others are gone for good, run baton promote --force"};
}

Verdict Succession::with_arbiter(Time now) const {
  const Roster& roster = roster_.known();
  if (roster_.is_record_lost()) return {};
  if (roster.empty()) return with_empty_record(now);
  const std::uint64_t stored = member_.group().epoch.number;
  const bool was_forced =
      roster.primary == member_.id() && member_.store().local().forced_epoch == stored + 1;
  if (roster.names(member_.id())) return {vacancy(now), {}, was_forced};
  if (now < leaderless_since_ + timing::silence) return {};
  if (member_.origin() != Origin::home) return after_move();
  if (is_record_of_strangers(member_, peers_, roster_)) {
    return {
        .needs =
            "no primary, and this broker may not take over, since its data folder is new or was wiped, and "
            "the arbiter has a record already. If that is this group's, start a member that has its data "
            "folder. If it is another's, or every folder is lost, use another name in --arbiter"};
  }
  if (stored != 0) return unnamed("it was not in sync");
  Verdict verdict = unnamed("its data folder is new or was wiped");
  *verdict.needs += ". But if this is a new group, that would depose another: use another name in --arbiter";
  return verdict;
}

Verdict Succession::after_move() const {
  const Roster& roster = roster_.known();
  if (const Problem doubt = doubt_about_move(member_, peers_)) return unnamed(*doubt);
  if (!roster.names(member_.former_id()) || roster.epoch != member_.group().epoch ||
      peer_with_newer_data(member_, peers_) != nullptr) {
    return unnamed("its data folder was moved or copied, and is out of date");
  }
  return {"its data folder was moved here, and no member has the original"};
}

Verdict Succession::unnamed(const std::string& cause) const {
  std::string named;
  for (const Peer* peer : peers_.others()) {
    if (peer->id == 0 || roster_.known().names(peer->id))
      named += (named.empty() ? "" : " or ") + peers_.name_of(*peer);
  }
  if (named.empty()) named = "the last primary";
  return {.needs =
              fmt::format("no primary, and this broker may not take over, since {}. Start {} with its data "
                          "folder, or if that is gone for good, run baton promote --force",
                          cause, named)};
}

// A member that is not heard from may have an epoch, and holders.
Verdict Succession::with_empty_record(Time now) const {
  if (member_.group().epoch.number != 0) return {};
  for (const Peer* peer : peers_.others()) {
    if (!peer->is_live || peers_.mismatch(*peer)) {
      if (now < leaderless_since_ + timing::silence) return {};
      return {.needs = fmt::format("a new group starts once all its members are up: waiting for {}",
                                   peers_.name_of(*peer))};
    }
    if (peer->beat.epoch.number == 0) continue;
    if (now < leaderless_since_ + timing::silence) return {};
    return {.needs = fmt::format("the arbiter has no record, but {} has data: see its notes",
                                 peers_.name_of(*peer))};
  }
  // Only one member tries, or two that were given different arbiters would each found a group.
  for (const Peer* peer : peers_.others()) {
    if (peer->id > member_.id()) continue;
    if (now < leaderless_since_ + timing::silence) return {};
    return {.needs = "waiting for " + peers_.name_of(*peer) + " to start the new group: see its notes"};
  }
  return {"the group is new"};
}

// Why the primary that the roster names is no longer one, or nothing if it may be.
std::optional<std::string> Succession::vacancy(Time now) const {
  const Roster& roster = roster_.known();
  const bool waited = now >= leaderless_since_ + timing::silence;
  // A standby has the better copy, so it goes first.
  if (roster.primary == member_.id())
    return if_so(waited || roster.standbys.empty(), "it was the last primary");
  const Peer* primary = peers_.find(roster.primary);
  if (primary == nullptr) return if_so(waited, "the last primary is not there");
  const std::string name = peers_.name_of(*primary);
  if (!primary->is_live) {
    return primary->closed_at != never ? "the connection to " + name + " closed"
                                       : name + " was silent for " + format_duration(now - primary->heard);
  }
  if (primary->beat.successor == member_.id()) return name + " handed over";
  return if_so(primary->beat.successor == 0 || waited, name + " is no longer primary");
}

}  // namespace baton::broker

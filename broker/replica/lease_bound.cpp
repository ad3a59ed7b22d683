#include "broker/replica/lease_bound.h"

namespace baton::broker {
namespace {

// A primary keeps one cap for its whole epoch, but a later epoch may have had any.
bool has_stored_last_epoch(const Member& member, const Peers& peers, const RosterKeeper& roster) {
  const GroupRecord& group = member.group();
  const Roster& record = roster.known();
  if (group.primary == 0) return member.origin() != Origin::copied;
  if (record.epoch == group.epoch &&
      (member.has_arbiter() ? !roster.is_record_lost() : record.names(member.id())))
    return true;
  const std::vector<const Peer*> others = peers.others();
  return !others.empty() && record.epoch.number <= group.epoch.number &&
         std::all_of(others.begin(), others.end(), [&](const Peer* peer) {
           return peers.shows_own_data(*peer) && peer->beat.epoch.number <= group.epoch.number;
         });
}

}  // namespace

void remember_cap(Member& member, Duration cap) {
  LocalFacts local = member.store().local();
  local.cap_epoch = member.group().epoch.number;
  local.cap = cap;
  member.store().set_local(local);
}

Duration longest_lease(const Member& member, const Peers& peers, const RosterKeeper& roster) {
  const Limits& limits = member.config().limits;
  const LocalFacts& local = member.store().local();
  Duration longest = std::max(limits.session_timeout, local.cap);
  // A session outlives the cap that it was opened under.
  for (const auto& [id, session] : member.store().ledger().sessions)
    longest = std::max(longest, session.timeout);
  for (const Peer* peer : peers.others()) {
    if (peer->hello) longest = std::max(longest, peer->hello->cap);
  }
  const bool knows_cap = local.cap_epoch != 0 && local.cap_epoch == member.group().epoch.number;
  if (knows_cap && has_stored_last_epoch(member, peers, roster)) return longest;
  return std::max(longest, limits.earlier_session_timeout);
}

}  // namespace baton::broker

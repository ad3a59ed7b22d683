#include "broker/primary/primary.h"

#include "broker/claims/claim_records.h"
#include "broker/claims/listing.h"

namespace baton::broker {
namespace {

// The sessions that may hold locks that the ledger lacks.
std::set<wire::SessionId> sessions_to_ask(const Inheritance& from) {
  std::set<wire::SessionId> ids;
  if (from.complete) return ids;
  for (const auto& [id, record] : from.ledger.sessions) ids.insert(id);
  return ids;
}

GroupRecord opening_record(const Inheritance& from, const Journal& journal, GroupTime now) {
  GroupRecord record = from.ledger.group;
  const bool needs_recovery = (!from.complete && !from.ledger.sessions.empty()) || record.quiet_until > now;
  record.mirrors_are_complete = journal.is_sync() && !needs_recovery;
  return record;
}

}  // namespace

Primary::Primary(Journal& journal, Output& output, Tally& tally, const Limits& limits,
                 const Inheritance& from, GroupTime now, WallClock wall_clock, AskMembers ask_members)
    : journal_(journal),
      output_(output),
      group_(journal, opening_record(from, journal, now)),
      replies_(group_.epoch(), journal, output),
      revisions_(group_, journal, output, std::move(ask_members)),
      sessions_(group_.epoch(), limits, journal, output),
      claims_(limits, sessions_, group_, journal, tally, output, std::move(wall_clock), sessions_to_ask(from),
              now),
      evictions_(sessions_, claims_, journal, replies_, output),
      leases_(limits, sessions_, claims_, evictions_, journal, replies_, output),
      departures_(sessions_, claims_, journal, output),
      requests_(sessions_, claims_, evictions_, revisions_, journal, replies_),
      queries_(sessions_, claims_, replies_, output) {
  for (const auto& [id, record] : from.ledger.sessions) sessions_.add(record, /*inherited=*/true);
  claims_.inherit(from.ledger, now);
  if (!from.complete && !from.ledger.sessions.empty())
    tally.chronicle().note_gap(now, now,
                               "holds that ended just before this restart or failover may be missing");
  journal.after(Commit::stored, now, [this](GroupTime committed) { start_serving(committed); });
}

void Primary::start_serving(GroupTime now) {
  serving_ = true;
  leases_.start_inherited(now);
  claims_.recovery().clients_admitted(now);
  output_.greet_all = true;
}

void Primary::advance(GroupTime now) {
  journal_.run_committed(now);
  departures_.advance(now);
  claims_.advance(now);
}

Session* Primary::authenticate(wire::SessionId id, const Secret& secret, const Access& access) {
  Session* session = sessions_.find(id);
  const bool matches =
      session != nullptr && session->record().secret == secret && session->record().key == access.name;
  return matches ? session : nullptr;
}

void Primary::receive(const Route& route, wire::Requests& frame, const Access& access, GroupTime now) {
  if (frame.epoch != epoch())
    return replies_.refuse_session(
        route, frame.session, {wire::Code::wrong_epoch, "this broker is in another epoch: attach again"});
  Session* session = authenticate(frame.session, frame.secret, access);
  if (session == nullptr)
    return replies_.refuse_session(route, frame.session,
                                   {wire::Code::unknown_session, "the session has ended: open a new one"});
  if (session->phase() == Phase::closed) return;
  leases_.note_frame(*session, route, frame.stamp, now);
  if (access.role == Role::none) return evictions_.evict_for_key(*session, now);
  session->key_usage().limits = access.limits;
  session->events.acknowledge(frame.ack, now);
  claims_.watches().acknowledged(*session);
  requests_.receive(*session, route, frame, access, now);
  if (frame.heartbeat) leases_.heartbeat(*session, frame.stamp, now);
}

void Primary::receive(const Route& route, const wire::Open& open, const Access& access, GroupTime now) {
  leases_.open(route, open, access, now);
}

void Primary::receive(const Route& route, const wire::Leave& leave, const Access& access, GroupTime now) {
  if (Session* session = authenticate(leave.session, leave.secret, access))
    departures_.leave(*session, leave, now);
  replies_.answer(route, leave.call, true);
}

void Primary::receive(const Route& route, const wire::Check& check, const Access& access, GroupTime /*now*/) {
  queries_.check(route, check, access);
}

void Primary::receive(const Route& route, const wire::List& list, const Access& access, GroupTime now) {
  queries_.list(route, list, access, now);
}

void Primary::receive(const Route& route, const wire::ListDefinitions& list, const Access& access,
                      GroupTime /*now*/) {
  queries_.list(route, list, access);
}

void Primary::receive(const Route& route, const wire::ListPauses& list, const Access& access, GroupTime now) {
  queries_.list(route, list, access, now);
}

void Primary::withdraw_key(const std::string& key, GroupTime now) {
  sessions_.for_each([&](Session& session) {
    if (session.record().key == key) evictions_.evict_for_key(session, now);
  });
}

void Primary::flush(GroupTime now) {
  journal_.run_committed(now);
  claims_.settle(now);
  journal_.run_committed(now);  // A reply that follows no new change has nothing to wait for.
  sessions_.flush(now);
}

GroupTime Primary::deadline(GroupTime now) const {
  return departures_.has_work() ? now : std::min(sessions_.deadline(), claims_.deadline());
}

// The facts come first, and then the sessions. The cursor says which: it is a fact's key with the top bit
// set, or a session's id, which is above any cursor of the table.
std::uint64_t Primary::snapshot(std::uint64_t cursor, std::vector<Change>& into) const {
  constexpr std::size_t records_per_piece = 2000;
  constexpr std::uint64_t among_facts = std::uint64_t{1} << 63;
  if (cursor == 0) into.emplace_back(group_.record());
  if (cursor == 0 || cursor >= among_facts) {
    const auto& facts = claims_.facts().all();
    for (auto fact = facts.lower_bound(cursor % among_facts); fact != facts.end(); ++fact) {
      if (into.size() >= records_per_piece) return among_facts + fact->first;
      into.emplace_back(fact->second);
    }
    cursor = 0;
  }
  if (cursor == 0 || cursor >= LockTable::slice_count) {
    for (auto [id, end] = sessions_.ids_from(cursor); id != end; ++id) {
      if (into.size() >= records_per_piece) return *id;
      if (const Session& session = sessions_.at(*id); session.phase() != Phase::closed)
        into.emplace_back(session.record());
    }
    cursor = 0;
  }
  return walk_page(table(), cursor, [&](const Entry& entry) {
    for (const Claim* claim : claims_of(entry)) {
      if (!claim->ending) into.emplace_back(record_of(*claim, group_.record().revision));
    }
  });
}

void Primary::describe(wire::Report& report, GroupTime now) const {
  report.sessions = sessions_.size();
  report.holds = table().holds();
  report.waits = table().waits();
  claims_.recovery().describe(sessions_, now, report.notes);
}

}  // namespace baton::broker

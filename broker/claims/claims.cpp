#include "broker/claims/claims.h"

#include <fmt/core.h>

#include "broker/claims/listing.h"
#include "common/base/text.h"

namespace baton::broker {
namespace {

constexpr std::size_t holds_ended_per_turn = 2000;

}  // namespace

Claims::Claims(const Limits& limits, Sessions& sessions, GroupState& group, Journal& journal, Tally& tally,
               Output& output, WallClock wall_clock, std::set<wire::SessionId> awaited, GroupTime now)
    : sessions_(sessions),
      output_(output),
      reports_(journal, tally, output),
      tokens_(group, journal, std::move(wall_clock)),
      watches_(limits, sessions, table_),
      nesting_(sessions, table_),
      facts_(limits, sessions, journal),
      definitions_(facts_),
      pauses_(facts_),
      slots_(table_, definitions_),
      rates_(table_, journal, facts_, definitions_, /*is_first_epoch=*/group.epoch().number == 1),
      store_(table_, sessions, group, journal, watches_, definitions_, slots_, contenders_),
      deadlocks_(table_, sessions),
      notices_(sessions, group, pauses_, deadlocks_),
      recovery_(std::move(awaited), group, journal, table_, notices_, output, now),
      waits_(table_, sessions, store_, notices_, deadlocks_),
      endings_(sessions, store_, waits_, journal, tally),
      admission_(limits, table_, sessions, store_, journal, recovery_, facts_, definitions_),
      grants_(sessions, store_, tokens_, recovery_, group, slots_, rates_, tally.chronicle()),
      pass_(table_, sessions, definitions_, pauses_, slots_, rates_, admission_, deadlocks_, grants_,
            endings_, tally),
      repeats_(sessions, store_, admission_, grants_, endings_),
      acquisitions_(table_, sessions, store_, pauses_, admission_, waits_, notices_, grants_, pass_, repeats_,
                    tally),
      supersession_(sessions, facts_, pauses_, contenders_, store_, endings_),
      redefinitions_(table_, sessions, journal, recovery_, facts_, definitions_, slots_, deadlocks_, endings_,
                     reports_),
      pausing_(table_, sessions, journal, recovery_, facts_, pauses_, contenders_, notices_, reports_),
      revocations_(table_, sessions, journal, recovery_, facts_, store_, endings_, reports_),
      adoptions_(sessions, journal, store_, admission_, grants_, endings_),
      holds_(table_, sessions, store_, admission_, grants_, tokens_, endings_, facts_),
      conditions_(store_, admission_, waits_, acquisitions_, endings_),
      listed_waits_(sessions, store_, admission_, acquisitions_, grants_, endings_, group, facts_,
                    adoptions_),
      reattachment_(table_, sessions, store_, waits_, listed_waits_, endings_, recovery_, tokens_, slots_,
                    revocations_) {}

void Claims::inherit(const Ledger& ledger, GroupTime now) {
  reattachment_.expect_lists(ledger.sessions.size(), now);
  for (const auto& [key, record] : ledger.claims) reattachment_.inherit(record, now);
}

void Claims::end_waits(Session& session, GroupTime now) {
  while (!session.claims.waits().empty())
    endings_.end(*session.claims.waits().back(), Ending::session_ended, now);
}

bool Claims::end_some_holds(Session& session, GroupTime now) {
  BATON_INVARIANT(session.phase() == Phase::closed);
  listed_waits_.forget(session.id());
  watches_.remove_all(session.id());
  for (std::size_t count = 0; count < holds_ended_per_turn && !session.claims.empty(); ++count)
    endings_.end(session.claims.any(), Ending::session_ended, now);
  return session.claims.empty();
}

void Claims::advance(GroupTime now) {
  recovery_.end_if_due(now);
  notices_.send_due(now, recovery_.is_running());
  settle(now);
}

void Claims::settle(GroupTime now) {
  if (recovery_.is_running()) return;
  if (now >= reattachment_.ttls_end_from()) {
    while (Claim* hold = store_.overdue(now)) end_overdue(*hold, now);
  }
  if (deadlocks_.deadline() <= now) break_deadlocks(now);
  rates_.advance(now);
  facts_.expire(now);
  if (slots_.has_work()) {
    for (Claim* hold : slots_.fill()) {
      if (!hold->ending) store_.save(*hold);
    }
  }
  supersession_.supersede_waits(now);
  pass_.run(now);
  supersession_.preempt_holds();
  watches_.publish(now);
}

GroupTime Claims::deadline() const {
  if (recovery_.is_running()) return std::min(notices_.deadline(), recovery_.deadline());
  const GroupTime first_end = std::max(store_.first_end(), reattachment_.ttls_end_from());
  return std::min({notices_.deadline(), first_end, deadlocks_.deadline(), watches_.deadline(),
                   rates_.deadline(), facts_.deadline()});
}

void Claims::end_overdue(Claim& hold, GroupTime now) {
  if (Session* session = sessions_.find(hold.session))
    sessions_.send(*session, Commit::plain, wire::Lost{hold.id});
  output_.say_of_client(Severity::debug,
                        fmt::format("time is up for token {} on {}", hold.token, quoted(hold.entry->name)));
  // A hold with neither session nor handle was only staying for its minimum, which is no incident.
  if (!hold.revoked() && (hold.session != 0 || hold.details->handle))
    reports_.note({Incident::ttl_expired, now, std::string(label_of(hold, sessions_)), hold.entry->name});
  endings_.end(hold, Ending::time_up, now);
}

void Claims::break_deadlocks(GroupTime now) {
  for (const Deadlock& deadlock : deadlocks_.search()) {
    Session& session = sessions_.at(deadlock.session);
    Claim& wait = *session.claims.find(deadlock.id);
    output_.say_of_client(Severity::warning, deadlock.description);
    reports_.note({Incident::deadlock, now, session.record().label, wait.entry->name, deadlock.description});
    const std::string cure = ". Release what you hold, and take locks in one order, or all at once";
    endings_.refuse(wait, {0, wire::Code::deadlock, deadlock.description + cure}, now);
  }
}

}  // namespace baton::broker

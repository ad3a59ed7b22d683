#include "broker/primary/primary.h"

#include <fmt/core.h>

#include "broker/primary/queries.h"

namespace baton::broker {
namespace {

bool needs_recovery(const Inheritance& from, Time now) {
  return (!from.complete && !from.ledger.sessions.empty()) || from.ledger.group.quiet_until > now;
}

GroupRecord opening_record(const Inheritance& from, const Journal& journal, Time now) {
  GroupRecord record = from.ledger.group;
  record.mirrors_are_complete = journal.is_sync() && !needs_recovery(from, now);
  return record;
}

}  // namespace

Primary::Primary(Journal& journal, Output& output, Tally& tally, const Limits& limits,
                 const Inheritance& from, Time now, WallClock wall_clock, AskMembers ask_members)
    : context_{journal, output, tally, limits, opening_record(from, journal, now), now},
      sessions_(context_),
      tokens_(context_, std::move(wall_clock)),
      claims_(context_, sessions_, tokens_),
      revisions_(context_, std::move(ask_members)) {
  for (const auto& [id, record] : from.ledger.sessions) {
    Session& session = sessions_.add(record);
    session.inherited = true;
    session.expires = never;
    if (!from.complete) awaited_.insert(id);
  }
  claims_.set_recovering(needs_recovery(from, now));
  for (const auto& [key, record] : from.ledger.claims) claims_.inherit(record);
  journal.after(Commit::stored, [this] { start_serving(); });
}

// Only now can clients reach this epoch, so only now does their time start to run.
void Primary::start_serving() {
  serving_ = true;
  started_ = context_.now;
  for (const auto& [id, unchanged] : sessions_.all()) {
    Session& session = *sessions_.find(id);
    session.expires = context_.now + session.record.timeout;
    session.pass_over_at = context_.now + away_grace;
    sessions_.touch(session);
  }
  context_.output.greet_all = true;
}

void Primary::advance(Time now) {
  context_.now = now;
  context_.journal.run_committed();
  while (Session* session = sessions_.next_due()) {
    if (session->announce_at <= now) claims_.announce_waits(*session);
    if (session->pass_over_at <= now) {
      session->pass_over_at = never;
      claims_.set_standing(*session, Standing::passed_over);
    }
    if (session->expires <= now) {
      expire(*session, session->record.evicted ? "it was evicted" : "its heartbeats stopped");
    }
  }
  end_recovery_if_due();
  drain();
  claims_.advance();
}

void Primary::flush() {
  context_.journal.run_committed();
  claims_.advance();
  context_.journal.run_committed();  // A reply that follows no new change waits for nothing.
  sessions_.flush();
}

Time Primary::deadline() const {
  if (!draining_.empty() && !drain_unconfirmed_) return context_.now;
  const Time quiet_ends = claims_.recovering() && awaited_.empty() ? context_.group.quiet_until : never;
  return std::min({sessions_.deadline(), claims_.deadline(), quiet_ends});
}

void Primary::end_recovery_if_due() {
  if (!claims_.recovering() || !awaited_.empty() || context_.now < context_.group.quiet_until) return;
  claims_.set_recovering(false);
  if (context_.journal.is_sync() && context_.group.primary != 0) {
    context_.group.mirrors_are_complete = true;
    context_.journal.append(context_.group);
  }
  context_.output.say(Severity::info,
                      fmt::format("recovered {} holds and {} waits in {}", claims_.table().holds(),
                                  claims_.table().waits(), format_duration(context_.now - started_)));
}

std::uint64_t Primary::snapshot(std::uint64_t cursor, std::vector<Change>& into) const {
  if (cursor == 0) {
    into.emplace_back(context_.group);
    for (const auto& [id, session] : sessions_.all()) {
      if (!session.expiring) into.emplace_back(session.record);
    }
  }
  return walk_page(claims_.table(), cursor, [&into](const Entry& entry) {
    for (const Claim* claim : claims_of(entry)) {
      if (!claim->ending) into.emplace_back(record_of(*claim));
    }
  });
}

void Primary::describe(wire::Report& report) const {
  report.sessions = sessions_.all().size();
  report.holds = claims_.table().holds();
  report.waits = claims_.table().waits();
  if (const Duration left = context_.group.quiet_until - context_.now; left > Duration{}) {
    report.notes.push_back(
        fmt::format("took over without being in sync: no grants for {}, until every lease that it "
                    "may not know of has run out",
                    format_duration(left)));
  }
  if (awaited_.empty()) return;
  report.notes.push_back(
      fmt::format("recovering: no grants until {} more sessions, such as {}, return or expire",
                  awaited_.size(), name_of(sessions_.at(*awaited_.begin()))));
}

}  // namespace baton::broker

#include "broker/primary/primary.h"

#include <fmt/core.h>

#include "broker/primary/queries.h"
#include "common/overloaded.h"
#include "common/text.h"
#include "common/validate.h"

namespace baton::broker {
namespace {

using wire::Code;

// How long a disconnected waiter may hold up its queue.
constexpr Duration away_grace = std::chrono::seconds(1);

// A client that leaves this many events unacknowledged has no more of its requests applied.
constexpr std::size_t event_backlog_limit = 65'536;

std::string name_of(const Session& session) {
  return fmt::format("session {} ({})", session.id(), escaped(session.record.label));
}

bool needs_recovery(const Inheritance& from, Time now) {
  return (!from.complete && !from.ledger.sessions.empty()) || from.ledger.group.quiet_until > now;
}

GroupRecord opening_record(const Inheritance& from, const Journal& journal, Time now) {
  GroupRecord record = from.ledger.group;
  record.mirrors_are_complete = journal.is_sync() && !needs_recovery(from, now);
  return record;
}

}  // namespace

Primary::Primary(Journal& journal, Output& output, const Limits& limits, const Inheritance& from, Time now)
    : context_{journal, output, limits, opening_record(from, journal, now), now},
      sessions_(context_),
      tokens_(context_),
      claims_(context_, sessions_, tokens_) {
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

void Primary::refuse(const Route& route, Code code, std::string text, wire::Id call,
                     wire::SessionId session) {
  context_.output.send(route, wire::Refused{code, std::move(text), call, context_.group.epoch, session});
}

void Primary::receive(const Route& route, const wire::Open& open) {
  Session* session = sessions_.find(open.secret);
  if (!context_.journal.store_failure().empty()) {
    return refuse(route, Code::storage, context_.journal.store_failure(), open.call);
  }
  if (context_.journal.is_congested()) return;
  if (session == nullptr) session = open_session(route, open);
  if (session == nullptr) return;
  if (session->expiring || session->record.evicted) return;
  session->expires = context_.now + session->record.timeout;
  note_frame(*session, route, open.stamp);
  context_.journal.after(Commit::stored,
                         [this, route, opened = wire::Opened{open.call, epoch(), session->id(), open.stamp}] {
                           context_.output.send(route, opened);
                         });
}

Session* Primary::open_session(const Route& route, const wire::Open& open) {
  Code code = Code::invalid;
  std::string problem = problem_with_session(open.timeout, open.label);
  if (!open.secret) {
    problem = "a session needs a secret of 16 random bytes";
  } else if (open.timeout > context_.limits.session_timeout) {
    problem = fmt::format(
        "a session timeout of {} is above this broker's cap of {}: lower it, or raise --max-session-timeout",
        format_duration(open.timeout), format_duration(context_.limits.session_timeout));
  } else if (sessions_.all().size() >= context_.limits.sessions) {
    code = Code::limit;
    problem = fmt::format(
        "the broker has its limit of {} sessions: share clients, or raise its limit on open files",
        context_.limits.sessions);
  }
  if (!problem.empty()) {
    refuse(route, code, std::move(problem), open.call);
    return nullptr;
  }
  Session& session =
      sessions_.add({sessions_.next_id(), open.secret, open.timeout, open.label, open.release_on_disconnect});
  context_.journal.append(session.record);
  context_.output.say(Severity::debug, name_of(session) + " opened");
  return &session;
}

void Primary::receive(const Route& route, wire::Requests& frame) {
  if (frame.epoch != context_.group.epoch) {
    return refuse(route, Code::wrong_epoch, "this broker is in another epoch: attach again", 0,
                  frame.session);
  }
  Session* session = sessions_.find(frame.session);
  if (session == nullptr || session->record.secret != frame.secret) {
    return refuse(route, Code::unknown_session, "the session has ended: open a new one", 0, frame.session);
  }
  if (session->expiring) return;
  note_frame(*session, route, frame.stamp);
  session->events.acknowledge(frame.ack, context_.now);
  claims_.acknowledged(*session);
  apply_new_requests(*session, frame);
  if (frame.heartbeat) heartbeat(*session, frame.stamp);
}

void Primary::note_frame(Session& session, const Route& route, wire::Stamp stamp) {
  sessions_.touch(session);
  if (stamp < session.stamp) return;  // It was overtaken, perhaps on a connection that is gone.
  session.stamp = stamp;
  session.heard = context_.now;
  if (route == session.route) return;
  sessions_.set_route(session, route);
  if (!session.attached) return;
  session.pass_over_at = never;
  claims_.set_standing(session, Standing::waiting);
}

void Primary::apply_new_requests(Session& session, wire::Requests& frame) {
  if (frame.items.empty()) return;
  if (frame.items.size() > limits::items_per_frame) {
    return refuse(session.route, Code::malformed,
                  fmt::format("a frame may carry {} requests", limits::items_per_frame), 0, session.id());
  }
  session.acknowledge_at = std::min(session.acknowledge_at, context_.now + reply_delay);
  std::uint64_t number = frame.first;
  for (wire::Request& request : frame.items) {
    if (number++ != session.received + 1) continue;
    if (session.events.size() >= event_backlog_limit) return;
    if (!apply(session, request)) {
      return refuse(session.route, Code::malformed,
                    "each epoch starts with the session's list and then one Attach, and the rest comes after",
                    0, session.id());
    }
    ++session.received;
    claims_.advance();
  }
}

bool Primary::apply(Session& session, wire::Request& request) {
  const bool is_list = std::holds_alternative<wire::ListHold>(request) ||
                       std::holds_alternative<wire::ListWait>(request) ||
                       std::holds_alternative<wire::Attach>(request);
  if (is_list == session.attached || session.listed_waits.size() > limits::claims_per_session) return false;
  std::visit(Overloaded{[&](wire::ListWait& wait) { session.listed_waits.push_back(std::move(wait)); },
                        [&](wire::Attach&) { attach(session); },
                        [&](wire::Evict& eviction) { evict(session, eviction); },
                        [&](auto& other) { claims_.apply(session, other); }},
             request);
  return true;
}

void Primary::attach(Session& session) {
  session.attached = true;
  session.pass_over_at = never;
  claims_.attach(session);
  awaited_.erase(session.id());
  end_recovery_if_due();
}

void Primary::heartbeat(Session& session, wire::Stamp stamp) {
  if (session.record.evicted) return tell_evicted(session);
  // Otherwise a client that never attaches could keep the recovery going for ever.
  if (!session.attached || context_.journal.is_congested()) return;
  session.expires = context_.now + session.record.timeout;
  context_.journal.after(Commit::mirrored, [this, id = session.id(), stamp] {
    if (Session* alive = sessions_.find(id)) {
      alive->lease = std::max(alive->lease, stamp);
      sessions_.touch(*alive);
    }
  });
}

void Primary::receive(const Route& route, const wire::Leave& leave) {
  Session* session = sessions_.find(leave.session);
  if (session != nullptr && session->record.secret == leave.secret && !session->expiring) {
    for (const wire::Id id : leave.ids) claims_.apply(*session, wire::Release{id, 0, true});
    if (leave.ids.empty()) {
      close(*session);
      end(*session);
    }
    claims_.advance();
  }
  answer(route, leave.call, true);
}

void Primary::receive(const Route& route, const wire::Check& check) {
  if (std::string problem = problem_with_name(check.name); !problem.empty()) {
    return refuse(route, Code::invalid, std::move(problem), check.call);
  }
  if (claims_.recovering()) return;  // The client asks again.
  answer(route, check.call, is_held_by(claims_.table(), check.name, check.token));
}

void Primary::answer(const Route& route, wire::Id call, bool yes) {
  if (context_.journal.is_congested()) return;
  context_.journal.after(Commit::mirrored, [this, route, call, yes] {
    context_.output.send(route, wire::Answer{call, epoch(), yes});
  });
}

void Primary::receive(const Route& route, const wire::List& list) {
  wire::Listing page = list_locks(claims_.table(), sessions_, list, context_.now);
  page.epoch = epoch();
  context_.output.send(route, std::move(page));
}

// The holder may be alive and unaware, so a closed connection frees nothing unless the session asked.
void Primary::disconnected(const Route& route) {
  for (const wire::SessionId id : sessions_.on_route(route)) {
    Session& session = *sessions_.find(id);
    sessions_.set_route(session, {});
    if (session.record.release_on_disconnect) {
      expire(session, "its connection closed");
    } else if (session.standing == Standing::waiting) {
      session.pass_over_at = context_.now + away_grace;
      claims_.set_standing(session, Standing::away);
    }
  }
}

void Primary::evict(Session& caller, const wire::Evict& request) {
  wire::Done done{request.call, Code::invalid, problem_with_name(request.name)};
  if (done.text.empty()) done = {request.call, Code::storage, context_.journal.store_failure()};
  if (claims_.recovering()) {
    done = {request.call, Code::not_ready,
            "the broker is recovering, and may not know the holder yet: try again shortly"};
  }
  if (!done.text.empty()) return sessions_.send(caller, Commit::plain, std::move(done));

  const Entry* entry = claims_.table().find(request.name);
  for (Claim* hold : entry != nullptr ? holders_of(*entry) : std::vector<Claim*>{}) {
    if (hold->ending) continue;
    ++done.count;
    Session* holder = sessions_.find(hold->session);
    if (holder == nullptr) {
      claims_.stop_renewals(*hold);
    } else if (!holder->expiring && !std::exchange(holder->record.evicted, true)) {
      context_.journal.append(holder->record);
      claims_.end_waits(*holder);
      context_.output.say(Severity::warning, fmt::format("{} evicted {}, which holds {}", name_of(caller),
                                                         name_of(*holder), quoted(request.name)));
    }
  }
  done.code = Code::ok;
  sessions_.send(caller, Commit::stored, std::move(done));
  if (entry == nullptr) return;
  for (const Claim* hold : holders_of(*entry)) {
    if (const Session* holder = sessions_.find(hold->session)) tell_evicted(*holder);
  }
}

void Primary::tell_evicted(const Session& session) {
  context_.journal.after(Commit::stored, [this, id = session.id()] {
    const Session* evicted = sessions_.find(id);
    if (evicted == nullptr || evicted->route.empty()) return;
    sessions_.flush();  // The answer to its own Evict goes first.
    refuse(evicted->route, Code::evicted, "an operator evicted the session", 0, id);
  });
}

// Its holds stay until the expiry has committed, since a deposed primary also stops hearing heartbeats.
void Primary::expire(Session& session, std::string_view why) {
  if (session.expiring) return;
  close(session);
  context_.output.say(
      session.claims.empty() ? Severity::debug : Severity::info,
      fmt::format("{} ended with {} holds: {}", name_of(session), session.claims.size(), why));
  context_.journal.after(Commit::mirrored, [this, &session] { end(session); });
}

void Primary::close(Session& session) {
  session.expiring = true;
  session.expires = never;
  claims_.end_waits(session);
  context_.journal.append(SessionEnded{session.id()});
}

void Primary::end(Session& session) {
  awaited_.erase(session.id());
  end_recovery_if_due();
  claims_.end_some(session) ? sessions_.erase(session) : draining_.push_back(&session);
}

// Only as fast as the standbys take it, or they would be dropped for falling behind.
void Primary::drain() {
  if (draining_.empty() || std::exchange(drain_unconfirmed_, true)) return;
  if (claims_.end_some(*draining_.front())) {
    sessions_.erase(*draining_.front());
    draining_.pop_front();
  }
  context_.journal.after(Commit::mirrored, [this] { drain_unconfirmed_ = false; });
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

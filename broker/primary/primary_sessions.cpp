// A session from its opening to its end, and the frames that come on it.
#include <fmt/core.h>

#include "broker/primary/primary.h"
#include "common/overloaded.h"
#include "common/text.h"
#include "common/validate.h"

namespace baton::broker {
namespace {

using wire::Code;

std::string some_names_held_by(Session& session) {
  constexpr std::size_t most_named = 5;
  if (session.claims.empty()) return {};
  if (session.claims.size() > most_named) return ", such as " + quoted(session.claims.any().entry->name);
  std::string names;
  session.claims.for_each(
      [&names](const Claim& hold) { names += (names.empty() ? ", on " : ", ") + quoted(hold.entry->name); });
  return names;
}

}  // namespace

void Primary::refuse(const Route& route, Code code, std::string text, wire::Id call,
                     wire::SessionId session) {
  context_.output.send(route, wire::Refused{code, std::move(text), call, context_.group.epoch, session});
}

void Primary::receive(const Route& route, const wire::Open& open, const Access& access) {
  Session* session = sessions_.find(open.secret);
  if (!context_.journal.store_failure().empty()) {
    return refuse(route, Code::storage, context_.journal.store_failure(), open.call);
  }
  if (context_.journal.is_congested()) return;
  if (session == nullptr) session = open_session(route, open, access.name);
  if (session == nullptr) return;
  if (session->expiring || session->record.evicted || session->record.key != access.name) return;
  // Repeats must not keep a recovery going, so a session that has yet to attach gets what is left of its
  // time.
  const Time renewed = context_.now + session->record.timeout;
  if (!session->inherited || session->attached) session->expires = renewed;
  const wire::Stamp lease = std::max(open.stamp - (renewed - session->expires), wire::Stamp(1));
  note_frame(*session, route, open.stamp);
  context_.journal.after(Commit::stored,
                         [this, route, opened = wire::Opened{open.call, epoch(), session->id(), lease}] {
                           context_.output.send(route, opened);
                         });
}

Session* Primary::open_session(const Route& route, const wire::Open& open, const std::string& key) {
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
        "the broker has its limit of {} sessions: share clients, or raise --max-sessions and its limit on "
        "open files",
        context_.limits.sessions);
  } else if (sessions_.on_route(route).size() >= context_.limits.sessions_per_connection) {
    code = Code::limit;
    problem =
        fmt::format("a connection may have {} sessions: end some, or raise --max-sessions-per-connection",
                    context_.limits.sessions_per_connection);
  }
  if (!problem.empty()) {
    refuse(route, code, std::move(problem), open.call);
    return nullptr;
  }
  Session& session = sessions_.add(
      {sessions_.next_id(), open.secret, open.timeout, open.label, open.release_on_disconnect, false, key});
  context_.journal.append(session.record);
  context_.output.say_of_client(Severity::debug, name_of(session) + " opened");
  return &session;
}

void Primary::receive(const Route& route, wire::Requests& frame, const Access& access) {
  if (frame.epoch != context_.group.epoch) {
    return refuse(route, Code::wrong_epoch, "this broker is in another epoch: attach again", 0,
                  frame.session);
  }
  Session* session = sessions_.find(frame.session);
  if (session == nullptr || session->record.secret != frame.secret || session->record.key != access.name) {
    return refuse(route, Code::unknown_session, "the session has ended: open a new one", 0, frame.session);
  }
  if (session->expiring) return;
  note_frame(*session, route, frame.stamp);
  if (access.role == Role::none) return revoke(*session);
  sessions_.acknowledge(*session, frame.ack);
  claims_.acknowledged(*session);
  apply_new_requests(*session, frame, access);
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

void Primary::apply_new_requests(Session& session, wire::Requests& frame, const Access& access) {
  if (frame.items.empty()) return;
  if (frame.items.size() > limits::items_per_frame) {
    return refuse(session.route, Code::malformed,
                  fmt::format("a frame may carry {} requests", limits::items_per_frame), 0, session.id());
  }
  session.acknowledge_at = std::min(session.acknowledge_at, context_.now + reply_delay);
  std::uint64_t number = frame.first;
  for (wire::Request& request : frame.items) {
    if (number++ != session.received + 1) continue;
    if (sessions_.is_backed_up(session)) return;
    if (lists_forbidden_hold(session, request, access)) return;
    if (!apply(session, request, access)) return;
    ++session.received;
    claims_.advance();
  }
}

// Returns false if the request was not taken, so that its client must send it again.
bool Primary::apply(Session& session, wire::Request& request, const Access& access) {
  const bool is_list = std::holds_alternative<wire::ListHold>(request) ||
                       std::holds_alternative<wire::ListWait>(request) ||
                       std::holds_alternative<wire::Attach>(request);
  if (is_list == session.attached) {
    refuse(session.route, Code::malformed,
           "each epoch starts with the session's list and then one Attach, and the rest comes after", 0,
           session.id());
    return false;
  }
  if (!access.name.empty() && !permit(session, request, access)) return true;
  if (const Consent::Answer answer = agree_to_terms(session, request); answer != Consent::given)
    return answer == Consent::refused;
  std::visit(Overloaded{[&](wire::ListWait& wait) { claims_.list(session, std::move(wait)); },
                        [&](wire::Attach&) { attach(session); },
                        [&](wire::Nest& parent) {
                          if (problem_with_name(parent.name).empty()) nesting_.add(session.id(), parent);
                        },
                        [&](wire::Evict& eviction) { evict(session, eviction); },
                        [&](auto& other) { claims_.apply(session, other); }},
             request);
  return true;
}

// Answers a request that it refuses.
Consent::Answer Primary::agree_to_terms(Session& session, const wire::Request& request) {
  const auto decide = [&]<class Kind>(const Kind& asked) {
    if constexpr (requires { asked.terms; }) {
      if (revisions_.has_committed(asked.terms.revision)) return Consent::given;
      if (std::is_same_v<Kind, wire::ListHold> && asked.terms.revision <= wire::latest_revision) {
        revisions_.raise_to(asked.terms.revision);
        return Consent::given;
      }
      const Consent consent = revisions_.ask_for(asked.terms.revision);
      if (consent.answer == Consent::refused) {
        sessions_.send(session, Commit::plain,
                       wire::Denied{asked.id, Code::outdated,
                                    "every member must understand this option, and " + consent.obstacle});
      } else if (const std::string& failure = context_.journal.store_failure(); !failure.empty()) {
        sessions_.send(session, Commit::plain, wire::Denied{asked.id, Code::storage, failure});
        return Consent::refused;
      }
      return consent.answer;
    }
    return Consent::given;
  };
  return std::visit(decide, request);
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

void Primary::receive(const Route& route, const wire::Leave& leave, const Access& access) {
  Session* session = sessions_.find(leave.session);
  if (session != nullptr && session->record.secret == leave.secret && session->record.key == access.name &&
      !session->expiring) {
    for (const wire::Id id : leave.ids) claims_.apply(*session, wire::Release{id, 0, true});
    if (leave.ids.empty()) {
      close(*session);
      end(*session);
    }
    claims_.advance();
  }
  answer(route, leave.call, true);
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

// Its holds stay until the expiry has committed, since a deposed primary also stops hearing heartbeats.
void Primary::expire(Session& session, std::string_view why) {
  if (session.expiring) return;
  close(session);
  context_.output.say_of_client(session.claims.empty() ? Severity::debug : Severity::info,
                                fmt::format("{} ended with {} holds{}: {}", name_of(session),
                                            session.claims.size(), some_names_held_by(session), why));
  if (!session.claims.empty() && !session.record.evicted) {
    const std::size_t others = session.claims.size() - 1;
    context_.tally.note(Incident::session_expired, context_.now, session.record.label,
                        session.claims.any().entry->name,
                        others == 0 ? std::string(why) : fmt::format("{}; it held {} more", why, others));
  }
  context_.journal.after(Commit::mirrored, [this, &session] { end(session); });
}

void Primary::close(Session& session) {
  session.expiring = true;
  session.expires = never;
  claims_.end_waits(session);
  nesting_.remove(session.id());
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

}  // namespace baton::broker

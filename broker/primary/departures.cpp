#include "broker/primary/departures.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace baton::broker {
namespace {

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

// The holder may be alive and unaware, so a closed connection frees nothing unless the session asked for
// that. The loss of a relay says nothing about its clients, who may be back through another.
void Departures::disconnected(const Route& route, GroupTime now) {
  for (const wire::SessionId id : sessions_.routes().sessions_on(route)) {
    Session& session = sessions_.at(id);
    const bool has_client_closed = session.route()->client == route.client;
    sessions_.set_route(session, std::nullopt);
    if (session.record().release_on_disconnect && has_client_closed) {
      expire(session, "its connection closed", now);
    } else if (session.presence.standing() == Standing::waiting) {
      claims_.set_presence(session, Standing::away, now);
    }
  }
}

void Departures::leave(Session& session, const wire::Leave& leave, GroupTime now) {
  if (session.phase() == Phase::closed) return;
  for (const wire::Id id : leave.ids) claims_.apply(session, wire::Release{.id = id, .lost = true}, now);
  if (leave.ids.empty()) {
    session.has_left = true;
    close(session, now);
    free_holds(session, now);
  }
  claims_.settle(now);
}

void Departures::advance(GroupTime now) {
  while (Session* session = sessions_.next_due(now)) {
    if (session->presence.pass_over_at() <= now) claims_.set_presence(*session, Standing::passed_over, now);
    if (session->lease.ends() <= now)
      expire(*session, session->is_evicted() ? "it was evicted" : "its heartbeats stopped", now);
  }
  drain(now);
}

// Its holds stay until the expiry has committed, since a deposed primary also stops hearing heartbeats.
void Departures::expire(Session& session, std::string_view why, GroupTime now) {
  if (session.phase() == Phase::closed) return;
  close(session, now);
  output_.say_of_client(session.claims.empty() ? Severity::debug : Severity::info,
                        fmt::format("{} ended with {} holds{}: {}", name_of(session), session.claims.size(),
                                    some_names_held_by(session), why));
  if (!session.claims.empty() && !session.is_evicted()) {
    const std::size_t others = session.claims.size() - 1;
    claims_.reports().note(
        {Incident::session_expired, now, session.record().label, session.claims.any().entry->name,
         others == 0 ? std::string(why) : fmt::format("{}; it held {} more", why, others)});
  }
  journal_.after(Commit::mirrored, now,
                 [this, &session](GroupTime committed) { free_holds(session, committed); });
}

void Departures::close(Session& session, GroupTime now) {
  session.enter(Phase::closed);
  session.lease.stop();
  claims_.end_waits(session, now);
  claims_.nesting().remove(session.id());
  journal_.append(SessionEnded{session.id()});
}

void Departures::free_holds(Session& session, GroupTime now) {
  claims_.recovery().account_for(session.id(), now);
  if (claims_.end_some_holds(session, now)) return sessions_.erase(session);
  draining_.push_back(&session);
}

// This goes only as fast as the standbys acknowledge it, or they would be dropped for falling behind.
void Departures::drain(GroupTime now) {
  if (!has_work()) return;
  drain_unconfirmed_ = true;
  if (claims_.end_some_holds(*draining_.front(), now)) {
    sessions_.erase(*draining_.front());
    draining_.pop_front();
  }
  journal_.after(Commit::mirrored, [this] { drain_unconfirmed_ = false; });
}

}  // namespace baton::broker

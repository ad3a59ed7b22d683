#include "broker/primary/leases.h"

#include <fmt/core.h>

namespace baton::broker {

void Leases::start_inherited(GroupTime now) {
  sessions_.for_each([&](Session& session) {
    session.lease.extend_to(now + session.record().timeout);
    claims_.set_presence(session, Standing::away, now);
  });
}

// An Open is repeated until it is answered, so it may be for a session that exists.
void Leases::open(const Route& route, const wire::Open& open, const Access& access, GroupTime now) {
  if (auto refusal = journal_.storage_refusal())
    return replies_.refuse_call(route, open.call, std::move(*refusal));
  if (journal_.is_congested()) return;
  Session* known = sessions_.find(open.secret);
  KeyUsage& usage = sessions_.usage_of(access.name);
  usage.limits = access.limits;
  if (auto refusal = known == nullptr ? usage.refusal_of_session(!route.is_relayed()) : std::nullopt)
    return replies_.refuse_call(route, open.call, std::move(*refusal));
  if (auto refusal = known == nullptr ? refusal_of(route, open) : std::nullopt)
    return replies_.refuse_call(route, open.call, std::move(*refusal));
  Session& session = known != nullptr ? *known : add(open, access);
  if (session.phase() == Phase::closed || session.is_evicted() || session.record().key != access.name) return;

  // Repeats must not keep a recovery going, so a session that it waits for gets only what is left of its
  // time.
  const GroupTime renewed = now + session.record().timeout;
  if (!session.is_inherited() || session.phase() == Phase::attached) session.lease.extend_to(renewed);
  const wire::Stamp lease = std::max(open.stamp - (renewed - session.lease.ends()), wire::Stamp(1));
  note_frame(session, route, open.stamp, now);
  const wire::Opened opened{open.call, replies_.epoch(), session.id(), lease};
  journal_.after(Commit::stored, [this, route, opened] { output_.send(route, opened); });
}

std::optional<Refusal> Leases::refusal_of(const Route& route, const wire::Open& open) const {
  using enum wire::Code;
  if (!open.secret) return Refusal{invalid, "a session needs a secret of 16 random bytes"};
  if (open.timeout > limits_.session_timeout) {
    return Refusal{invalid,
                   fmt::format("a session timeout of {} is above this broker's cap of {}: lower it, or raise "
                               "--max-session-timeout",
                               format_duration(open.timeout), format_duration(limits_.session_timeout))};
  }
  if (Problem crowding = lack_of_room(route)) return Refusal{limit, std::move(*crowding)};
  return refusal_for(invalid, problem_with_session(open.timeout, open.label));
}

Problem Leases::lack_of_room(const Route& route) const {
  const RouteIndex& routes = sessions_.routes();
  if (sessions_.size() >= limits_.sessions) {
    return fmt::format(
        "the broker has its limit of {} sessions: share clients, or raise --max-sessions for it",
        limits_.sessions);
  }
  if (!route.is_relayed() && routes.count_direct() >= limits_.direct_sessions) {
    return fmt::format(
        "the broker has its limit of {} sessions that are connected directly: use baton relay, "
        "or raise its limit on open files",
        limits_.direct_sessions);
  }
  if (route.is_relayed() && routes.count_on(route.connection) >= limits_.sessions_per_relay) {
    return fmt::format(
        "a relay may carry {} sessions: start another, or raise the broker's "
        "--max-sessions-per-relay",
        limits_.sessions_per_relay);
  }
  if (routes.sessions_on(route).size() < limits_.sessions_per_connection) return std::nullopt;
  return fmt::format("a connection may have {} sessions: end some, or raise --max-sessions-per-connection",
                     limits_.sessions_per_connection);
}

Session& Leases::add(const wire::Open& open, const Access& access) {
  const SessionRecord record{.id = sessions_.next_id(),
                             .secret = open.secret,
                             .timeout = open.timeout,
                             .label = open.label,
                             .release_on_disconnect = open.release_on_disconnect,
                             .key = access.name};
  Session& session = sessions_.add(record, /*inherited=*/false);
  journal_.append(record);
  output_.say_of_client(Severity::debug, name_of(session) + " opened");
  return session;
}

void Leases::note_frame(Session& session, const Route& route, wire::Stamp stamp, GroupTime now) {
  sessions_.touch(session);
  // A frame that was overtaken may have come on a connection that is gone.
  if (!session.clock.note_frame(stamp, now) || route == session.route()) return;
  sessions_.set_route(session, route);
  if (session.phase() == Phase::attached) claims_.set_presence(session, Standing::waiting, now);
}

void Leases::heartbeat(Session& session, wire::Stamp stamp, GroupTime now) {
  if (session.is_evicted()) return evictions_.tell(session, now);
  if (journal_.is_congested() || session.may_miss_revocation()) return;
  // A long list can take more than a session timeout. But a client that never attaches must not keep the
  // recovery going for ever, so until then a heartbeat counts only when the list has grown.
  if (session.phase() != Phase::attached && !session.requests.take_progress()) return;
  session.lease.extend_to(now + session.record().timeout);
  // A deposed primary gets no acknowledgement from its successor, and so can confirm no heartbeat.
  journal_.after(Commit::mirrored, [this, id = session.id(), stamp] {
    if (Session* alive = sessions_.find(id)) {
      alive->lease.confirm(stamp);
      sessions_.touch(*alive);
    }
  });
}

}  // namespace baton::broker

#include "broker/sessions/sessions.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"

namespace baton::broker {

std::string name_of(const Session& session) {
  const std::string& key = session.record().key;
  return fmt::format("session {} ({}{})", session.id(), escaped(session.record().label),
                     key.empty() ? "" : ", key " + escaped(key));
}

Session& Sessions::add(const SessionRecord& record, bool inherited) {
  const auto [place, is_new] = by_id_.try_emplace(record.id, record, inherited, usage_of(record.key));
  BATON_INVARIANT(is_new);
  ++place->second.key_usage().used.sessions;
  by_secret_[record.secret] = record.id;
  ids_.insert(ids_.end(), record.id);
  last_id_ = std::max(last_id_, record.id);
  return place->second;
}

void Sessions::erase(Session& session) {
  BATON_INVARIANT(session.phase() == Phase::closed && session.claims.empty());
  const wire::SessionId id = session.id();
  --session.key_usage().used.sessions;
  by_secret_.erase(session.record().secret);
  ids_.erase(id);
  drop_route(session);
  timers_.erase({session.wake_at_, id});
  by_id_.erase(id);
}

Session* Sessions::find(wire::SessionId id) {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : &found->second;
}

Session* Sessions::find(const Secret& secret) {
  const auto found = by_secret_.find(secret);
  return found == by_secret_.end() ? nullptr : find(found->second);
}

void Sessions::drop_route(Session& session) {
  if (!session.route_) return;
  routes_.erase(*session.route_, session.id());
  if (!session.route_->is_relayed()) --session.key_usage().used.direct_sessions;
}

void Sessions::set_route(Session& session, std::optional<Route> route) {
  drop_route(session);
  if (route) routes_.add(*route, session.id());
  if (route && !route->is_relayed()) ++session.key_usage().used.direct_sessions;
  session.route_ = std::move(route);
  session.events.rewind();
  touch(session);
}

void Sessions::send(Session& session, Commit commit, wire::Event&& event) {
  session.events.reserve(event);
  if (journal_.is_instant(commit)) {
    session.events.push(std::move(event));
    return touch(session);
  }
  if (commit == Commit::stored) awaiting_disk_.insert(session.id());
  journal_.after(commit, [this, commit, id = session.id(), event = std::move(event)]() mutable {
    if (commit == Commit::stored) awaiting_disk_.extract(id);
    if (Session* receiver = find(id)) {
      receiver->events.push(std::move(event));
      touch(*receiver);
    }
  });
}

void Sessions::report_backlog(Session& session) {
  if (!session.events.note_backlog()) return;
  output_.say_of_client(
      Severity::warning,
      fmt::format("{} has --max-queued-bytes {} of events unacknowledged, so its requests wait",
                  name_of(session), limits_.queued_bytes));
}

void Sessions::touch(Session& session) {
  if (!std::exchange(session.touched_, true)) touched_.push_back(session.id());
}

Session* Sessions::next_due(GroupTime now) {
  if (deadline() > now) return nullptr;
  Session& session = at(timers_.begin()->second);
  timers_.erase(timers_.begin());
  session.wake_at_ = group_never;
  touch(session);
  return &session;
}

// Their answers stay queued, and follow if the disk recovers. But their clients need not wait to find out.
void Sessions::report_failed_write() {
  const std::optional<Refusal> refusal = journal_.storage_refusal();
  if (!refusal) return;
  for (const wire::SessionId id : std::set(awaiting_disk_.begin(), awaiting_disk_.end())) {
    const Session* session = find(id);
    if (session != nullptr && session->route_)
      output_.send(*session->route_, wire::Refused{refusal->code, refusal->text, 0, epoch_, id});
  }
  awaiting_disk_.clear();
}

void Sessions::flush(GroupTime now) {
  if (!awaiting_disk_.empty()) report_failed_write();
  for (const wire::SessionId id : touched_) {
    Session* session = find(id);
    if (session == nullptr) continue;
    session->touched_ = false;
    write_frames(*session, now);
    set_timer(*session);
  }
  touched_.clear();
}

void Sessions::write_frames(Session& session, GroupTime now) {
  if (!session.route_) return session.requests.cancel_acknowledgement();
  const Route& route = *session.route_;
  session.events.repeat_if_due(now);
  while (session.events.can_send() || session.lease.has_confirmation() ||
         session.requests.must_acknowledge(now)) {
    wire::Events frame{epoch_, session.id(), session.lease.take_confirmation(),
                       session.requests.take_acknowledgement()};
    session.events.send(frame, now);
    output_.send(route, std::move(frame));
  }
}

// A timer is only ever moved earlier. Firing early is harmless, and so a busy session rarely has to move it.
void Sessions::set_timer(Session& session) {
  const GroupTime due = std::min({session.lease.ends(), session.presence.pass_over_at(),
                                  session.requests.acknowledge_at(), session.events.resend_at()});
  if (due >= session.wake_at_) return;
  timers_.erase({session.wake_at_, session.id()});
  timers_.emplace(due, session.id());
  session.wake_at_ = due;
}

}  // namespace baton::broker

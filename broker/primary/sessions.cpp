#include "broker/primary/sessions.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.h"

namespace baton::broker {
namespace {

std::size_t memory_of(const wire::Event& event) {
  std::size_t bytes = sizeof event;
  if (const auto* denied = std::get_if<wire::Denied>(&event)) return bytes + denied->text.size();
  if (const auto* done = std::get_if<wire::Done>(&event)) return bytes + done->text.size();
  if (const auto* watched = std::get_if<wire::Holders>(&event)) {
    for (const wire::ClaimRow& row : watched->holders)
      bytes += sizeof row + row.label.size() + row.value.size();
  }
  return bytes;
}

}  // namespace

std::string name_of(const Session& session) {
  const std::string& key = session.record.key;
  return fmt::format("session {} ({}{})", session.id(), escaped(session.record.label),
                     key.empty() ? "" : ", key " + escaped(key));
}

Session& Sessions::add(SessionRecord record) {
  Session& session = by_id_[record.id];
  by_secret_[record.secret] = record.id;
  last_id_ = std::max(last_id_, record.id);
  session.expires = context_.now + record.timeout;
  session.record = std::move(record);
  touch(session);
  return session;
}

void Sessions::erase(Session& session) {
  const wire::SessionId id = session.id();
  by_secret_.erase(session.record.secret);
  by_route_.erase({session.route, id});
  timers_.erase({session.wake_at, id});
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

std::vector<wire::SessionId> Sessions::on_route(const Route& route) const {
  std::vector<wire::SessionId> ids;
  for (auto it = by_route_.lower_bound({route, 0}); it != by_route_.end() && it->first == route; ++it) {
    ids.push_back(it->second);
  }
  return ids;
}

void Sessions::set_route(Session& session, const Route& route) {
  by_route_.erase({session.route, session.id()});
  session.route = route;
  if (!route.empty()) by_route_.emplace(route, session.id());
  session.events.rewind();
  touch(session);
}

void Sessions::send(Session& session, Commit commit, wire::Event&& event) {
  session.event_bytes += memory_of(event);
  if (context_.journal.is_instant(commit)) {
    session.events.push(std::move(event));
    return touch(session);
  }
  context_.journal.after(commit, [this, id = session.id(), event = std::move(event)] {
    if (Session* receiver = find(id)) {
      receiver->events.push(wire::Event(event));
      touch(*receiver);
    }
  });
}

void Sessions::acknowledge(Session& session, std::uint64_t number) {
  for (const wire::Event& event : session.events.up_to(number)) session.event_bytes -= memory_of(event);
  session.events.acknowledge(number, context_.now);
  if (session.event_bytes == 0) session.backlog_reported = false;
}

void Sessions::report_backlog(Session& session) {
  if (std::exchange(session.backlog_reported, true)) return;
  context_.output.say_of_client(
      Severity::warning,
      fmt::format("{} has --max-queued-bytes {} of events unacknowledged, so its requests wait",
                  name_of(session), context_.limits.queued_bytes));
}

void Sessions::touch(Session& session) {
  if (!std::exchange(session.touched, true)) touched_.push_back(session.id());
}

Session* Sessions::next_due() {
  if (deadline() > context_.now) return nullptr;
  Session& session = by_id_.at(timers_.begin()->second);
  timers_.erase(timers_.begin());
  session.wake_at = never;
  touch(session);
  return &session;
}

void Sessions::flush() {
  for (const wire::SessionId id : touched_) {
    Session* session = find(id);
    if (session == nullptr) continue;
    session->touched = false;
    write_frames(*session);
    set_timer(*session);
  }
  touched_.clear();
}

void Sessions::write_frames(Session& session) {
  if (session.route.empty()) {
    session.acknowledge_at = never;
    return;
  }
  if (session.events.resend_at() <= context_.now) session.events.rewind();
  while (session.events.can_send() || session.lease != wire::Stamp{} ||
         session.acknowledge_at <= context_.now ||
         session.received - session.reported >= limits::items_per_frame) {
    wire::Events frame{context_.group.epoch, session.id(), std::exchange(session.lease, {}),
                       session.received};
    frame.first = session.events.send(frame.items, context_.now);
    session.reported = session.received;
    session.acknowledge_at = never;
    context_.output.send(session.route, std::move(frame));
  }
}

// A timer is only ever moved earlier, and firing early is harmless, so a busy session rarely pays for it.
void Sessions::set_timer(Session& session) {
  const Time due = std::min({session.expires, session.pass_over_at, session.announce_at,
                             session.acknowledge_at, session.events.resend_at()});
  if (due >= session.wake_at) return;
  timers_.erase({session.wake_at, session.id()});
  timers_.emplace(due, session.id());
  session.wake_at = due;
}

}  // namespace baton::broker

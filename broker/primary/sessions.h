#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "broker/primary/context.h"
#include "broker/primary/session.h"

namespace baton::broker {

// How long an acknowledgement or a Queued event waits for a frame to share. Most never need their own.
inline constexpr Duration reply_delay = std::chrono::milliseconds(10);

// How long a disconnected waiter may hold up its queue.
inline constexpr Duration away_grace = std::chrono::seconds(1);

// For the log.
std::string name_of(const Session& session);

// Keeps the sessions, their timers, and the frames that go to them.
class Sessions {
 public:
  explicit Sessions(Context& context) : context_(context) {}

  [[nodiscard]] wire::SessionId next_id() const { return last_id_ + 1; }
  Session& add(SessionRecord record);
  void erase(Session& session);

  Session* find(wire::SessionId id);
  Session* find(const Secret& secret);
  [[nodiscard]] const Session& at(wire::SessionId id) const { return by_id_.at(id); }
  [[nodiscard]] const auto& all() const { return by_id_; }
  [[nodiscard]] std::vector<wire::SessionId> on_route(const Route& route) const;

  void set_route(Session& session, const Route& route);

  // Sends `event` once what has been journalled so far has committed.
  void send(Session& session, Commit commit, wire::Event&& event);
  void acknowledge(Session& session, std::uint64_t number);

  // Whether so many of its events are unacknowledged that its requests must wait.
  bool is_backed_up(Session& session) {
    if (session.event_bytes < context_.limits.queued_bytes) return false;
    report_backlog(session);
    return true;
  }

  // Call after changing a session's timers, or anything that its client must hear.
  void touch(Session& session);

  // A session that may have a timer due, or null.
  Session* next_due();
  [[nodiscard]] Time deadline() const { return timers_.empty() ? never : timers_.begin()->first; }

  // Puts all that each session is owed into as few frames as it takes.
  void flush();

 private:
  void report_backlog(Session& session);
  void write_frames(Session& session);
  void set_timer(Session& session);

  Context& context_;
  wire::SessionId last_id_ = context_.group.epoch.number << 32;  // Not to repeat one that has ended.
  std::unordered_map<wire::SessionId, Session> by_id_;
  std::map<Secret, wire::SessionId> by_secret_;
  std::set<std::pair<Route, wire::SessionId>> by_route_;
  std::set<std::pair<Time, wire::SessionId>> timers_;
  std::vector<wire::SessionId> touched_;
};

}  // namespace baton::broker

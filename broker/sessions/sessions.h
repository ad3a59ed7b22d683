#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "broker/base/limits.h"
#include "broker/journal/journal.h"
#include "broker/sessions/route_index.h"
#include "broker/sessions/session.h"

namespace baton::broker {

// How the log refers to a session.
std::string name_of(const Session& session);

// Owns the sessions of one epoch, runs their timers, and writes the frames that go to them.
class Sessions {
 public:
  Sessions(wire::Epoch epoch, const Limits& limits, Journal& journal, Output& output)
      : epoch_(epoch), limits_(limits), journal_(journal), output_(output) {}

  [[nodiscard]] wire::SessionId next_id() const { return last_id_ + 1; }
  Session& add(const SessionRecord& record, bool inherited);
  KeyUsage& usage_of(const std::string& key) { return by_key_[key]; }
  void erase(Session& session);

  Session* find(wire::SessionId id);
  Session* find(const Secret& secret);
  Session& at(wire::SessionId id) { return by_id_.at(id); }
  [[nodiscard]] const Session& at(wire::SessionId id) const { return by_id_.at(id); }
  [[nodiscard]] std::size_t size() const { return by_id_.size(); }
  [[nodiscard]] const RouteIndex& routes() const { return routes_; }

  // In order, starting at the first that is not below `from`.
  [[nodiscard]] auto ids_from(wire::SessionId from) const {
    return std::pair(ids_.lower_bound(from), ids_.end());
  }

  // `visit` must not add or erase a session.
  void for_each(const auto& visit) {
    for (auto& [id, session] : by_id_) visit(session);
  }
  void for_each(const auto& visit) const {
    for (const auto& [id, session] : by_id_) visit(session);
  }

  void set_route(Session& session, std::optional<Route> route);

  // Sends `event` once what has been journalled so far has committed.
  void send(Session& session, Commit commit, wire::Event&& event);

  // Whether so many of its events are unacknowledged that its requests must wait.
  bool is_backed_up(Session& session) {
    if (session.events.bytes() < limits_.queued_bytes) return false;
    report_backlog(session);
    return true;
  }

  // Call this after changing a session's timers, or anything that its client must hear.
  void touch(Session& session);

  // Returns a session that may have a timer due, or null.
  Session* next_due(GroupTime now);
  [[nodiscard]] GroupTime deadline() const { return timers_.empty() ? group_never : timers_.begin()->first; }

  // Puts all that each session is owed into as few frames as it takes.
  void flush(GroupTime now);

 private:
  void drop_route(Session& session);
  void report_backlog(Session& session);
  void report_failed_write();
  void write_frames(Session& session, GroupTime now);
  void set_timer(Session& session);

  wire::Epoch epoch_;
  const Limits& limits_;
  Journal& journal_;
  Output& output_;
  // This is above every id of an earlier epoch. Epochs fit 31 bits, and a snapshot's cursor needs the last.
  wire::SessionId last_id_ = epoch_.number << 32;
  std::unordered_map<wire::SessionId, Session> by_id_;
  std::map<std::string, KeyUsage> by_key_;
  std::multiset<wire::SessionId> awaiting_disk_;  // Once for each event that waits for a write.
  std::map<Secret, wire::SessionId> by_secret_;
  std::set<wire::SessionId> ids_;
  RouteIndex routes_;
  std::set<std::pair<GroupTime, wire::SessionId>> timers_;
  std::vector<wire::SessionId> touched_;
};

}  // namespace baton::broker

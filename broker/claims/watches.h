#pragma once

#include <map>
#include <set>

#include "broker/sessions/sessions.h"
#include "broker/table/lock_table.h"

namespace baton::broker {

// Tells watchers who holds a name, each time that has changed. Watches end with their epoch, and clients make
// them again.
class Watches {
 public:
  Watches(const Limits& limits, Sessions& sessions, const LockTable& table)
      : limits_(limits), sessions_(sessions), table_(table) {}

  void add(Session& session, const wire::Watch& request);
  void remove(wire::SessionId session, wire::Id id);
  void remove_all(wire::SessionId session);

  void holders_changed(const std::string& name) {
    if (!by_name_.empty()) mark(name);
  }

  // Call this when the table has settled, so that a hand-over is one change and not two.
  void publish(GroupTime now) {
    if (!due_.empty() || !paced_.empty()) send_due(now);
  }
  [[nodiscard]] GroupTime deadline() const;

  // A watcher that fell behind has skipped changes, and gets the latest once it has caught up.
  void acknowledged(const Session& session) {
    if (!skipped_.empty()) catch_up(session);
  }

 private:
  using Watcher = std::pair<wire::SessionId, wire::Id>;

  struct Watched {
    std::set<Watcher> watchers;
    GroupTime quiet_until;  // A name with many watchers is told of only so often.
  };

  [[nodiscard]] std::optional<Refusal> refusal_of(const Session& session, const wire::Watch& request) const;
  [[nodiscard]] bool is_behind(const Session& session) const;
  void catch_up(const Session& session);
  void mark(const std::string& name);
  void release_paced(GroupTime now);
  void send_due(GroupTime now);
  [[nodiscard]] std::vector<wire::ClaimRow> rows_of(const std::string& name, GroupTime now) const;

  const Limits& limits_;
  Sessions& sessions_;
  const LockTable& table_;
  std::unordered_map<wire::SessionId, std::map<wire::Id, std::string>> by_session_;
  std::unordered_map<std::string, Watched> by_name_;
  std::set<std::pair<GroupTime, std::string>>
      paced_;  // Names that have changed, by when they may be told of.
  std::set<Watcher> due_;
  std::set<Watcher> skipped_;
  std::size_t count_ = 0;

  // A turn sends only so much, and the next goes on from where it stopped.
  GroupTime turn_;
  std::size_t sent_in_turn_ = 0;
  Watcher resume_at_;
};

}  // namespace baton::broker

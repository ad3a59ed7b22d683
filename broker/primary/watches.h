#pragma once

#include <map>
#include <set>

#include "broker/primary/sessions.h"
#include "broker/table/lock_table.h"

namespace baton::broker {

// Tells watchers who holds a name, each time that has changed. Watches end with their epoch, and
// clients make them again.
class Watches {
 public:
  Watches(Context& context, Sessions& sessions, const LockTable& table)
      : context_(context), sessions_(sessions), table_(table) {}

  void add(Session& session, const wire::Watch& request);
  void remove(Session& session, wire::Id id);

  void holders_changed(const std::string& name) {
    if (!by_name_.empty()) mark(name);
  }

  // Call it when the table is settled, so that a hand-over is one change and not two.
  void publish() {
    if (!due_.empty()) send_due();
  }

  // A watcher that fell behind has skipped changes, and gets the latest once it has caught up.
  void acknowledged(Session& session);

 private:
  using Watcher = std::pair<wire::SessionId, wire::Id>;

  [[nodiscard]] bool is_behind(const Session& session) const;
  void mark(const std::string& name);
  void send_due();

  Context& context_;
  Sessions& sessions_;
  const LockTable& table_;
  std::unordered_map<std::string, std::set<Watcher>> by_name_;
  std::set<Watcher> due_;
  std::size_t count_ = 0;
};

}  // namespace baton::broker

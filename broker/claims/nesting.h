#pragma once

#include <map>

#include "broker/sessions/sessions.h"
#include "broker/table/lock_table.h"

namespace baton::broker {

// Which sessions were started under which holds, as a `baton run` inside another is. A holder probably waits
// for what it started, but need not, so a cycle through one is only shown and never broken.
class Nesting {
 public:
  Nesting(const Sessions& sessions, const LockTable& table) : sessions_(sessions), table_(table) {}

  // A session has one parent, so this replaces any earlier one.
  void add(wire::SessionId child, const wire::Nest& parent);
  void remove(wire::SessionId child);

  // A wait of a session that runs under this hold, however deep, or null.
  [[nodiscard]] const Claim* wait_under(const Claim& hold) const;

  // The names whose holders lead from a nested session's wait back to it. Empty if there is no such cycle.
  [[nodiscard]] std::vector<std::string> cycle_of(const Claim& wait) const;

 private:
  struct Search;

  [[nodiscard]] std::vector<const Claim*> waits_under(const Claim& hold, std::size_t& steps_left) const;
  bool leads_back(const Claim& wait, Search& search) const;
  bool leads_back_through(const Claim& hold, Search& search) const;

  const Sessions& sessions_;
  const LockTable& table_;
  std::map<wire::SessionId, wire::Nest> parents_;
  std::set<std::pair<wire::Token, wire::SessionId>> children_;
};

}  // namespace baton::broker

#pragma once

#include "broker/replica/member.h"

namespace baton::broker {

// The newest roster that this broker knows of, and its one swap in flight. A swap that got no answer can
// still land, so it is repeated until the roster has changed, by it or otherwise. With no arbiter, every
// swap succeeds at once.
class RosterKeeper {
 public:
  explicit RosterKeeper(Member& member) : member_(member), next_request_(member.now) {}

  [[nodiscard]] const Roster& known() const { return known_; }
  void learn(const Roster& roster);

  void swap(Roster next) { propose(std::move(next), false); }

  // Replaces whatever the arbiter has, which may be less than is known.
  void overwrite(Roster next) { propose(std::move(next), true); }
  [[nodiscard]] bool is_overwriting() const { return proposed_ && overwriting_; }

  // The swap that is not yet settled.
  [[nodiscard]] const std::optional<Roster>& proposed() const { return proposed_; }

  // Whether a read that began at `time` or later has been answered. If not, it starts one.
  bool read_since(Time time);

  // The arbiter has no record of this group, an older one than is known, or another group's.
  [[nodiscard]] bool is_record_lost() const { return lost_; }
  [[nodiscard]] bool is_record_foreign() const;
  [[nodiscard]] bool is_working() const { return failure_.empty() && !lost_; }
  [[nodiscard]] const std::string& failure() const { return failure_; }

  void receive(const ArbiterReply& reply);
  void flush();
  [[nodiscard]] Time deadline() const { return in_flight_ || !member_.has_arbiter() ? never : next_request_; }

 private:
  void propose(Roster next, bool overwriting);

  Member& member_;
  Roster known_;
  Roster last_read_;
  Roster expected_;
  std::optional<Roster> proposed_;
  bool overwriting_ = false;
  bool lost_ = false;
  std::string failure_;

  bool in_flight_ = false;
  Time asked_at_;
  Roster known_when_asked_;
  Time answered_as_of_;
  Time next_request_;
};

}  // namespace baton::broker

#pragma once

#include "broker/replica/member.h"
#include "broker/replica/replica_output.h"
#include "broker/replica/timing.h"

namespace baton::broker {

// The newest roster that this broker knows of, and its one swap in flight. A swap that got no answer can
// still land, so it is repeated until the roster has changed, by it or otherwise. With no arbiter, every
// swap succeeds at once.
class RosterKeeper {
 public:
  RosterKeeper(const Member& member, ReplicaOutput& output, Time now)
      : member_(member), output_(output), next_request_(now) {}

  [[nodiscard]] const Roster& known() const { return known_; }
  void learn(const Roster& roster);

  // For a new arrangement. Whatever the last arbiter has said, or may yet say, counts no more.
  void start_over(Time now);

  void swap(Roster next, Time now) { propose(std::move(next), false, now); }

  // Replaces whatever the arbiter has, which may be less than is known.
  void overwrite(Roster next, Time now) { propose(std::move(next), true, now); }
  [[nodiscard]] bool is_overwriting() const { return proposed_ && overwriting_; }

  // The swap that is not yet settled.
  [[nodiscard]] const std::optional<Roster>& proposed() const { return proposed_; }

  // Whether a read that began at `time` or later has been answered. If not, it starts one.
  bool read_since(Time time, Time now);

  // The same for a test of whether the arbiter can write.
  bool tested_since(Time time, Time now);

  // The arbiter has no record of this group, an older one than is known, another group's, or one that
  // belongs to another arrangement.
  [[nodiscard]] bool is_record_lost() const { return lost_; }
  [[nodiscard]] bool is_record_foreign() const;
  [[nodiscard]] bool is_working() const { return !failure() && !lost_; }
  [[nodiscard]] bool is_confirmed() const { return is_working() && !last_read_.empty(); }  // By a read.
  [[nodiscard]] const Problem& failure() const { return failure_ ? failure_ : write_failure_; }

  void receive(const ArbiterReply& reply, Time now);
  void flush(Time now);
  [[nodiscard]] Time deadline() const { return in_flight_ || !member_.has_arbiter() ? never : next_request_; }

 private:
  void propose(Roster next, bool overwriting, Time now);
  [[nodiscard]] bool is_of_this_arrangement(const Roster& roster) const;

  const Member& member_;
  ReplicaOutput& output_;
  Roster known_;
  Roster last_read_;
  Roster expected_;
  std::optional<Roster> proposed_;
  bool overwriting_ = false;
  bool lost_ = false;
  Problem failure_;
  Problem write_failure_;
  unsigned failures_in_a_row_ = 0;

  bool in_flight_ = false;
  std::uint64_t calls_ = 0;
  Time asked_at_;
  Roster known_when_asked_;
  Time answered_as_of_;
  Time next_request_;
  bool is_testing_ = false;
  Time tested_as_of_;
  Time next_test_;
};

}  // namespace baton::broker

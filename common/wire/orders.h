// The frames about the brokers themselves: how each is, and what an operator tells them to do.
#pragma once

#include <vector>

#include "common/wire/terms.h"

namespace baton::wire {

struct Status {
  Id call = 0;
  bool stranded = false;  // The client needs a primary, and reaches none of its brokers that is one.
  BATON_MESSAGE(4, call, stranded)
};

struct Report {
  Id call = 0;
  Epoch epoch;
  bool primary = false;
  bool in_sync = false;
  std::string version;
  std::uint64_t sessions = 0;
  std::uint64_t holds = 0;
  std::uint64_t waits = 0;
  std::vector<std::string> notes;
  Revision revision{};        // The newest that this broker understands.
  bool led_epoch = false;     // It was the primary of `epoch`, so it has every commit of that.
  Duration last_commit{};     // Rises with what it has stored. It compares only within an epoch.
  std::string discards;       // What a forced promotion of this broker would lose.
  bool is_relay = false;      // It stands for a whole group.
  std::uint64_t changes = 0;  // How often the group has been reconfigured.
  BATON_MESSAGE(4, call, epoch, primary, in_sync, version, sessions, holds, waits, notes, revision, led_epoch,
                last_commit, discards, is_relay, changes)
};

// Both are answered by the primary of a later epoch than `epoch`.
struct Switchover {
  Id call = 0;
  std::uint64_t epoch = 0;
  BATON_MESSAGE(7, call, epoch)
};

struct Promote {
  Id call = 0;
  std::uint64_t epoch = 0;
  BATON_MESSAGE(8, call, epoch)
};

// Since release 0.2. It gives the group another arbiter, or with none, leaves its primary alone.
struct Reconfigure {
  Id call = 0;
  std::string arbiter;
  std::uint64_t changes = 0;  // From a Report, so that a delayed order cannot undo a later one.
  BATON_MESSAGE(11, call, arbiter, changes)
};

}  // namespace baton::wire

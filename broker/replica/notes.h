// What a broker tells its operator, in `baton status`, the dashboard and the log.
#pragma once

#include "broker/replica/peers.h"
#include "broker/replica/roster_keeper.h"

namespace baton::broker {

// Appends what is amiss with the arbiter and the other members, whichever role this broker has.
void describe_group(const Member& member, const Peers& peers, const RosterKeeper& roster,
                    std::vector<std::string>& notes);

// What follows from an operator's own choice, and so is no reason for an alert.
std::vector<std::string> standing_notes(const Member& member);

// For the log, when a new arrangement has come into force.
std::string news_of_change(const Member& member, const Peers& peers);

// Logs each note once, when it first appears.
class NoteLog {
 public:
  void update(std::vector<std::string> notes, Output& output);

 private:
  std::vector<std::string> logged_;
};

}  // namespace baton::broker

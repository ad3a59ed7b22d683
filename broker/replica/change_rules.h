// When a member may change the group's arrangement, and who must pledge first.
#pragma once

#include "broker/replica/peers.h"
#include "broker/replica/roster_keeper.h"

namespace baton::broker {

// The other members that must have stored a pledge: all that could take over, and all that are running.
std::vector<const Peer*> members_to_ask(const Member& member, const Peers& peers, const RosterKeeper& roster,
                                        bool is_primary);

// Why this broker cannot make that change now, or nothing.
Problem obstacle_to_change(const Member& member, const Peers& peers, const RosterKeeper& roster,
                           bool is_primary, const Arrangement& target);

// Why the record that a new arbiter has under the group's name must not be replaced, or nothing.
Problem obstacle_in_record(const Member& member, const Roster& found, const ArbiterName& arbiter);

}  // namespace baton::broker

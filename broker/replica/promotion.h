// Whether a broker's data is fit for a forced promotion, and what that would cost.
#pragma once

#include "broker/replica/peers.h"
#include "broker/replica/roster_keeper.h"

namespace baton::broker {

// A running member of this group that has commits that this broker lacks, or null.
const Peer* peer_with_newer_data(const Member& member, const Peers& peers);

// The arbiter has a record, and this broker has met every member, and none has any data of that group.
// Nothing tells a second group under the same name from one that has lost every folder.
bool is_record_of_strangers(const Member& member, const Peers& peers, const RosterKeeper& roster);

// Why forcing this broker would depose another group or lose commits that can still be had, or nothing.
Problem harm_of_promotion(const Member& member, const Peers& peers, const RosterKeeper& roster);

// Why an operator's order to force this broker is refused, or nothing. `leader` is a live primary, or null.
Problem objection_to_promotion(const Member& member, const Peers& peers, const RosterKeeper& roster,
                               bool is_primary, const Peer* leader);

// Completes "A promotion discards".
std::string discarded_by_promotion(const Member& member, const Peers& peers, GroupTime group_time);

}  // namespace baton::broker

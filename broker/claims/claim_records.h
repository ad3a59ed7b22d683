// Turns claims into what is stored, mirrored and listed by their clients.
#pragma once

#include "broker/journal/records.h"
#include "broker/table/entry.h"

namespace baton::broker {

wire::Terms terms_of(const Claim& claim);

// The record has nothing that a member of that revision would refuse.
ClaimRecord record_of(const Claim& claim, wire::Revision revision);
wire::Slots slots_in(const ClaimRecord& record);

}  // namespace baton::broker

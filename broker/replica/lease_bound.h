// How long a lease can last that a broker does not know of. Its own cap is no bound, since an operator may
// have lowered that, or have given the members different ones.
#pragma once

#include "broker/replica/peers.h"
#include "broker/replica/roster_keeper.h"

namespace baton::broker {

// Stores the cap of the primary of the epoch that is stored.
void remember_cap(Member& member, Duration cap);

// Ask before the takeover is proposed, while the roster still shows whether an epoch has been missed.
Duration longest_lease(const Member& member, const Peers& peers, const RosterKeeper& roster);

}  // namespace baton::broker

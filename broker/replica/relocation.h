// A data folder that is away from home. Its broker has a new id, so a copy and its original are never taken
// for each other, and it joins a primary as any stranger does. It leads on its former id's right only when
// the other members show that it was moved and not copied.
#pragma once

#include "broker/replica/peers.h"

namespace baton::broker {

// Until the other members have shown that its folder was moved, the original may be in use.
bool may_be_copy(const Member& member, const Peers& peers);

// Why this broker may not stand for the one that its folder came from, or nothing.
Problem doubt_about_move(const Member& member, const Peers& peers);

// Whether this broker, or the one that it stands for, was the primary of the epoch that it has stored.
bool led_stored_epoch(const Member& member, const Peers& peers);

}  // namespace baton::broker

// Clients may not use up the file descriptors, which the store, the peers and the arbiter also need.
#pragma once

#include <cstddef>

namespace baton::broker {

// Raises the limit on open files as far as it goes. Returns how many sessions that leaves room for, which
// is few enough that the next client can still connect and be told why it is refused.
std::size_t make_room_for_sessions();

// From now on, a connection to this socket is closed at once if it would take one of the last descriptors.
void keep_descriptors_from(int listener);

}  // namespace baton::broker

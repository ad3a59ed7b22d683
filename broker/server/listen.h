#pragma once

#include "common/sockets.h"

namespace baton::broker {

// Binds `socket`, or throws std::runtime_error with the cause and the cure. Refuses addresses beyond
// loopback unless `insecure`.
void listen_on(zmq::socket_t& socket, const Address& address, bool insecure);

}  // namespace baton::broker

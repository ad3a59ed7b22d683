#pragma once

#include "broker/server/settings.h"
#include "common/sockets.h"

namespace baton::broker {

// Binds `socket`, or throws std::runtime_error with the cause and the cure. With a key it uses CURVE,
// and needs a Doorkeeper in its context. With none it refuses addresses beyond loopback, unless insecure.
void listen_on(zmq::socket_t& socket, const Address& address, const Settings& settings);

}  // namespace baton::broker

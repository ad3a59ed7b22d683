#pragma once

#include "broker/config/settings.h"
#include "common/net/sockets.h"

namespace baton::broker {

// Binds `socket`, or throws std::runtime_error with the cause and the cure. With a key it uses CURVE,
// and needs a Authenticator in its context. With none it refuses addresses beyond loopback, unless insecure.
void listen_on(zmq::socket_t& socket, const Address& address, const Settings& settings);

}  // namespace baton::broker

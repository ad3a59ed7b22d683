#pragma once

#include <thread>

#include "broker/server/keyring.h"
#include "common/system/posix.h"

namespace baton::broker {

// Tells libzmq which keys may connect to the sockets of one context (ZAP, rfc.zeromq.org/spec/27). It has a
// thread, so that a storm of handshakes never reaches the broker's loop. It must outlive those sockets.
class Authenticator {
 public:
  Authenticator(zmq::context_t& context, const Keyring& keyring, Keyring::Door door);
  Authenticator(const Authenticator&) = delete;
  Authenticator& operator=(const Authenticator&) = delete;
  ~Authenticator() { stop_.ring(); }

 private:
  void run();
  void answer(const std::vector<zmq::message_t>& request);

  const Keyring& keyring_;
  Keyring::Door door_;
  zmq::socket_t socket_;
  Time next_complaint_;
  Doorbell stop_;
  std::jthread thread_;
};

}  // namespace baton::broker

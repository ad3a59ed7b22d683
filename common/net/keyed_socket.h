#pragma once

#include <optional>
#include <vector>

#include "common/net/keys.h"
#include "common/net/sockets.h"

namespace baton {

// A socket that connects to one numeric address, with CURVE if it has credentials. CURVE needs the other
// side's key in advance, so each that is trusted is tried in turn.
class KeyedSocket {
 public:
  enum class Trouble : std::uint8_t {
    none,
    refused,  // The other side does not know our key.
    hung_up,  // During the handshake: it has none of the trusted keys, or no key at all, or it died.
  };

  // Throws zmq::error_t when out of descriptors.
  KeyedSocket(zmq::context_t& context, zmq::socket_type type, Address address,
              std::optional<Credentials> credentials);
  KeyedSocket(const KeyedSocket&) = delete;
  KeyedSocket& operator=(const KeyedSocket&) = delete;
  ~KeyedSocket();

  zmq::socket_t& socket() { return socket_; }

  // Takes in the news of connections and handshakes. `monitor()` is readable when there is some.
  void review();
  zmq::socket_t& monitor() { return monitor_; }
  [[nodiscard]] Trouble trouble() const { return trouble_; }

  // Whether an attempt to connect has failed, and none has succeeded yet.
  [[nodiscard]] bool is_refused() const { return has_retried_ && !has_connected_; }

 private:
  void connect();
  void try_next_key();

  Address address_;
  std::optional<Credentials> credentials_;
  zmq::socket_t socket_;
  zmq::socket_t monitor_;
  bool has_connected_ = false;
  bool has_retried_ = false;
  std::size_t trying_ = 0;
  std::size_t failures_ = 0;
  Trouble trouble_ = Trouble::none;
};

}  // namespace baton

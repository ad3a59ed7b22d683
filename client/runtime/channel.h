#pragma once

#include <functional>
#include <optional>
#include <string>

#include "client/core/zmtp.h"
#include "client/runtime/curve.h"

namespace baton::detail {

// The handshake and the framing of one connection, with keys or without. It does no I/O.
//
// The client speaks ZeroMQ's protocol itself. Through libzmq each message would wake an I/O thread on its way
// out and again on its way in, which is half of what a lock costs.
class Channel {
 public:
  using Receiver = std::function<void(std::string_view)>;

  // Any but the first ends the connection.
  enum class Verdict : std::uint8_t { fine, broken, other_mechanism, refused };

  Channel();
  Channel(const KeyPair& own, const PublicKey& broker);

  // Read the broker's bytes into room(), and then call take() with their count.
  std::span<char> room() { return reader_.room(); }
  Verdict take(std::size_t count, const Receiver& receiver);

  [[nodiscard]] bool is_greeted() const { return reader_.is_greeted(); }
  [[nodiscard]] bool is_open() const { return reader_.is_open(); }

  // Only once it is open.
  void send(std::string_view message);

  // The bytes for the broker. Erase those that have been written.
  std::string& unsent() { return unsent_; }

 private:
  Verdict answer_greeting();
  Verdict answer_command(std::string_view command);
  Verdict send_command(const std::optional<std::string>& command);

  client::zmtp::Mechanism mechanism_ = client::zmtp::Mechanism::null;
  client::zmtp::Reader reader_{mechanism_};
  std::optional<Curve> curve_;
  std::string unsent_ = client::zmtp::opening().substr(0, client::zmtp::opener_bytes);
};

}  // namespace baton::detail

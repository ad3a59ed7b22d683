#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/net/keys.h"

namespace baton::detail {

// The client's side of one CurveZMQ connection (rfc.zeromq.org/spec/26). It only lays out the commands, and
// all the cryptography is libsodium's. After a failure, the connection must be closed.
class Curve {
 public:
  Curve(const KeyPair& own, const PublicKey& broker);
  Curve(const Curve&) = delete;
  Curve& operator=(const Curve&) = delete;
  ~Curve();

  // The handshake, in order. Each fails if a key is unusable, or the broker's command is not authentic.
  std::optional<std::string> hello();
  std::optional<std::string> initiate(std::string_view welcome);
  bool take_ready(std::string_view ready);

  [[nodiscard]] bool has_initiated() const { return has_initiated_; }

  // The results are valid until the next call of the same function.
  std::string_view seal(std::string_view message);
  std::optional<std::string_view> open(std::string_view frame);

 private:
  using Key = std::array<std::uint8_t, 32>;

  void append_numbered_box(std::string& command, std::string_view prefix, std::string_view text);
  bool open_numbered_box(std::string_view numbered_box, std::string_view prefix);

  const KeyPair& own_;
  const PublicKey broker_;
  KeyPair transient_;
  Key shared_{};  // With the broker's lasting key at first, and from the welcome on with its transient one.
  bool has_initiated_ = false;
  std::uint64_t sent_ = 0;
  std::optional<std::uint64_t> received_;
  std::string plain_;
  std::string sealed_;
  std::string opened_;
};

}  // namespace baton::detail

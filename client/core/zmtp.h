// The little of ZMTP 3.0 (rfc.zeromq.org/spec/23) that a DEALER without keys needs. It does no I/O.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace baton::client::zmtp {

inline constexpr std::uint64_t largest_message = std::uint64_t{1} << 30;

// The greeting and the READY command, which open a connection.
std::string opening();

// How much of that goes first. A peer that has the rest, and wants keys, hangs up before it has said so.
inline constexpr std::size_t opener_bytes = 11;

void append_message(std::string& stream, std::string_view message);

// Takes the peer's bytes apart. It grows only with what has really come.
class Reader {
 public:
  enum class Result : std::uint8_t { incomplete, message, broken, wants_keys };

  // Where the next bytes go. Then say how many came.
  std::span<char> room();
  void filled(std::size_t count) { end_ += count; }

  // `message` is valid until the next room().
  Result next(std::string_view& message);

  [[nodiscard]] bool is_greeted() const { return stage_ != Stage::greeting; }

  // Whether the peer's opening has come, so that it will take messages.
  [[nodiscard]] bool is_open() const { return stage_ == Stage::open; }

 private:
  enum class Stage : std::uint8_t { greeting, ready, open };

  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  Stage stage_ = Stage::greeting;
};

}  // namespace baton::client::zmtp

// The little of ZMTP 3.0 (rfc.zeromq.org/spec/23) that a DEALER needs. It does no I/O.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace baton::client::zmtp {

inline constexpr std::uint64_t largest_message = std::uint64_t{1} << 30;

enum class Mechanism : std::uint8_t { null, curve };

// What opens a connection: the greeting, and without keys the READY command too.
std::string opening(Mechanism mechanism = Mechanism::null);

// What a DEALER says of itself in a handshake.
inline constexpr std::string_view properties{"\13Socket-Type\0\0\0\6DEALER", 22};

// How much of that goes first. A peer that has the rest, and wants keys, hangs up before it has said so.
inline constexpr std::size_t opener_bytes = 11;

void append_command(std::string& stream, std::string_view command);
void append_message(std::string& stream, std::string_view message);

// Takes the peer's bytes apart. It grows only with what has really come.
class Reader {
 public:
  // Only CURVE's commands are passed on. The peer wants keys if we have none, or the other way round.
  enum class Result : std::uint8_t { incomplete, message, command, broken, other_mechanism };

  explicit Reader(Mechanism mechanism = Mechanism::null) : mechanism_(mechanism) {}

  // Where the next bytes go. Then say how many came.
  std::span<char> room();
  void filled(std::size_t count) { end_ += count; }

  // `message` is valid until the next room().
  Result next(std::string_view& message);

  [[nodiscard]] bool is_greeted() const { return stage_ != Stage::greeting; }

  // Whether the peer's opening has come, so that it will take messages.
  [[nodiscard]] bool is_open() const { return stage_ == Stage::open; }

 private:
  enum class Stage : std::uint8_t { greeting, welcome, ready, open };

  Mechanism mechanism_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  Stage stage_ = Stage::greeting;
};

}  // namespace baton::client::zmtp

#include "client/core/zmtp.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace baton::client::zmtp {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t greeting_bytes = 64;
constexpr std::size_t version_at = 10;
constexpr std::size_t mechanism_at = 12;
constexpr std::string_view ready = "\5READY"sv;

constexpr unsigned long_flag = 2;
constexpr unsigned command_flag = 4;

constexpr std::size_t least_room = 4096;
constexpr std::size_t kept_bytes = 1 << 20;

std::string_view name_of(Mechanism mechanism) {
  return mechanism == Mechanism::null ? "NULL\0"sv : "CURVE\0"sv;
}

void append_frame(std::string& stream, unsigned flags, std::string_view body) {
  const bool is_long = body.size() > 255;
  stream += static_cast<char>(flags | (is_long ? long_flag : 0));
  for (int shift = is_long ? 56 : 0; shift >= 0; shift -= 8)
    stream += static_cast<char>(body.size() >> shift);
  stream += body;
}

}  // namespace

std::string opening(Mechanism mechanism) {
  std::string stream("\xff\0\0\0\0\0\0\0\0\x7f\3\0"sv);
  stream.append(name_of(mechanism)).resize(greeting_bytes);
  if (mechanism == Mechanism::null) append_command(stream, std::string(ready).append(properties));
  return stream;
}

void append_command(std::string& stream, std::string_view command) {
  append_frame(stream, command_flag, command);
}

void append_message(std::string& stream, std::string_view message) { append_frame(stream, 0, message); }

std::span<char> Reader::room() {
  if (start_ != 0) std::memmove(buffer_.data(), buffer_.data() + start_, end_ - start_);
  const std::size_t used = std::exchange(end_, end_ - start_);
  start_ = 0;
  if (end_ == 0 && buffer_.size() > kept_bytes) {
    std::string(least_room, '\0').swap(buffer_);
  } else if (used == buffer_.size()) {
    buffer_.resize(std::max(2 * used, least_room));
  }
  return std::span(buffer_).subspan(end_);
}

Reader::Result Reader::next(std::string_view& message) {
  const std::string_view bytes(buffer_.data() + start_, end_ - start_);
  if (stage_ == Stage::greeting) {
    if (bytes.size() < greeting_bytes) return Result::incomplete;
    if (bytes[0] != '\xff' || bytes[version_at] < 3) return Result::broken;
    if (!bytes.substr(mechanism_at).starts_with(name_of(mechanism_))) return Result::other_mechanism;
    start_ += greeting_bytes;
    stage_ = mechanism_ == Mechanism::null ? Stage::ready : Stage::welcome;
    return next(message);
  }
  if (bytes.empty()) return Result::incomplete;
  const auto flags = static_cast<unsigned char>(bytes[0]);
  // A broker sends commands only in the handshake, and no message in parts.
  if ((flags & ~long_flag) != (is_open() ? 0 : command_flag)) return Result::broken;
  const std::size_t header = (flags & long_flag) != 0 ? 9 : 2;
  if (bytes.size() < header) return Result::incomplete;
  std::uint64_t size = 0;
  for (const char byte : bytes.substr(1, header - 1)) size = size << 8 | static_cast<unsigned char>(byte);
  if (size > (is_open() ? largest_message : least_room)) return Result::broken;
  if (bytes.size() - header < size) return Result::incomplete;
  message = bytes.substr(header, size);
  start_ += header + size;
  if (is_open()) return Result::message;
  if (mechanism_ == Mechanism::curve) {
    stage_ = stage_ == Stage::welcome ? Stage::ready : Stage::open;
    return Result::command;
  }
  if (!message.starts_with(ready)) return Result::broken;
  stage_ = Stage::open;
  return next(message);
}

}  // namespace baton::client::zmtp

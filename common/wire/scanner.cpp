#include "common/wire/scanner.h"

#include <fmt/core.h>

#include <msgpack/object.hpp>
#include <msgpack/unpack.hpp>
#include <optional>

#include "common/base/limits.h"
#include "common/wire/codec.h"

namespace baton::packing {
namespace {

// The library builds a tree of all that it reads, which for a megabyte would hold up other clients.
constexpr std::size_t bytes_diagnosed = 256;

constexpr std::string_view not_msgpack = "it is not msgpack made of whole arrays";

std::optional<std::size_t> size_of_first_value(std::string_view bytes) {
  // Without a limit, a forged five-byte array header allocates gigabytes.
  const msgpack::unpack_limit limit(bytes.size(), 0, bytes.size(), bytes.size(), 0, limits::frame_depth);
  const auto refer_to_input = [](msgpack::type::object_type, std::size_t, void*) { return true; };
  std::size_t used = 0;
  try {
    msgpack::zone zone;
    msgpack::unpack(zone, bytes.data(), bytes.size(), used, refer_to_input, nullptr, limit);
  } catch (const msgpack::depth_size_overflow&) {
    malformed(fmt::format("it is nested deeper than {} levels", limits::frame_depth));
  } catch (const msgpack::unpack_error&) {
    return std::nullopt;
  }
  return used;
}

}  // namespace

void malformed(std::string_view why) {
  throw DecodeError(wire::Code::malformed, fmt::format("malformed message: {}", why));
}

void check_syntax(std::string_view bytes) {
  const std::optional<std::size_t> size = size_of_first_value(bytes.substr(0, bytes_diagnosed));
  if (size && *size != bytes.size()) malformed("bytes follow its end");
  if (!size && bytes.size() <= bytes_diagnosed) malformed(not_msgpack);
}

void Scanner::skip() {
  const std::optional<std::size_t> size = size_of_first_value(rest_);
  if (!size) malformed(not_msgpack);
  take(*size);
}

Scanner::Integer Scanner::signed_integer(unsigned tag, const char* otherwise) {
  const bool is_in_tag = tag >= 0xe0;
  if (!is_in_tag && (tag < 0xd0 || tag > 0xd3)) malformed(otherwise);
  const unsigned width = is_in_tag ? 0 : tag - 0xd0;
  const std::uint64_t bits = is_in_tag ? tag : big_endian(width);
  const std::uint64_t sign = std::uint64_t{1} << ((8U << width) - 1);
  return {(bits ^ sign) - sign, (bits & sign) != 0};
}

}  // namespace baton::packing

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace baton {

// What proves that a session or a detached hold is one's own. All zeros means none.
struct Secret {
  std::array<std::uint8_t, 16> bytes{};

  explicit operator bool() const {
    const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(bytes);
    return (halves[0] | halves[1]) != 0;
  }
  auto operator<=>(const Secret&) const = default;
};

std::string to_hex(const Secret& secret);
std::optional<Secret> secret_from_hex(std::string_view text);

// Nobody can find the parts from it, or another list of parts that gives the same.
Secret hash_of(std::initializer_list<std::string_view> parts);

// The broker's form of a handle, which only a key of that name can produce. With no name, the handle itself.
Secret bound_to(std::string_view key_name, const Secret& handle);

}  // namespace baton

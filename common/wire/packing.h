// Maps structs that list their fields (common/wire/fields.h) to msgpack arrays and back. Zero fields at the
// end of an array are left out.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/base/limits.h"
#include "common/wire/codec.h"
#include "common/wire/scanner.h"

namespace baton::packing {

template <class T>
concept Struct = requires(T value) {
  value.fields();
};
template <class T>
concept Message = requires {
  T::kind;
};
template <class T>
concept Number = std::is_unsigned_v<T> || std::is_enum_v<T>;

template <class T>
bool is_zero(const T& value) {
  if constexpr (Struct<T>) {
    if constexpr (requires(T boxed) { boxed.edit(); }) {
      if (!value) return true;
    }
    return std::apply([](const auto&... field) { return (is_zero(field) && ...); }, value.fields());
  } else if constexpr (requires { value.empty(); }) {
    return value.empty();
  } else if constexpr (requires { value.index(); }) {
    return false;
  } else if constexpr (std::is_same_v<T, Secret>) {
    return !value;
  } else {
    return value == T{};
  }
}

class Writer {
 public:
  std::string take() {
    bytes_.resize(used_);
    return std::move(bytes_);
  }

  void open_array(std::size_t size) {
    if (size < 16) return put_tag(0x90 | size);
    size <= UINT16_MAX ? put_tagged<2>(0xdc, size) : put_tagged<4>(0xdd, size);
  }

  void put(bool value) { put_tag(value ? 0xc3 : 0xc2); }
  void put(Number auto value) { put_unsigned(static_cast<std::uint64_t>(value)); }
  void put(std::int32_t value) { put_signed(value); }
  void put(Duration value) { put_signed(value.count()); }
  template <class Clock>
  void put(std::chrono::time_point<Clock, Duration> value) {
    put(value.time_since_epoch());
  }
  void put(const std::string& value) { put_bytes(value.data(), value.size()); }
  void put(const Secret& value) { put_bytes(value.bytes.data(), value ? value.bytes.size() : 0); }
  void put(std::monostate /*unknown*/) { open_array(0); }

  template <class T>
  void put(const std::vector<T>& values) {
    open_array(values.size());
    for (const T& value : values) put(value);
  }

  template <class... T>
  void put(const std::variant<T...>& value) {
    std::visit([this](const auto& member) { this->put(member); }, value);
  }

  template <Struct T>
  void put(const T& value) {
    std::apply(
        [this](const auto&... field) {
          std::size_t count = 0;
          [[maybe_unused]] std::size_t index = 0;
          ((++index, count = is_zero(field) ? count : index), ...);
          open_array(count + (Message<T> ? 1 : 0));
          if constexpr (Message<T>) this->put(T::kind);
          index = 0;
          ((index++ < count ? this->put(field) : void()), ...);
        },
        value.fields());
  }

 private:
  // Unlike append(), this inlines to a few instructions.
  [[gnu::always_inline]] char* extend(std::size_t size) {
    if (used_ + size > bytes_.size()) [[unlikely]]
      grow(size);
    return bytes_.data() + std::exchange(used_, used_ + size);
  }

  [[gnu::noinline]] void grow(std::size_t size) { bytes_.resize(2 * (used_ + size) + 100); }

  template <std::size_t width>
  void put_tagged(std::uint8_t tag, std::uint64_t value) {
    char* at = extend(1 + width);
    at[0] = static_cast<char>(tag);
    for (std::size_t index = width; index > 0; --index, value >>= 8) at[index] = static_cast<char>(value);
  }

  void put_tag(std::uint8_t tag) { put_tagged<0>(tag, 0); }

  void put_unsigned(std::uint64_t value) {
    if (value < 0x80) return put_tag(value);
    if (value <= UINT8_MAX) return put_tagged<1>(0xcc, value);
    if (value <= UINT16_MAX) return put_tagged<2>(0xcd, value);
    value <= UINT32_MAX ? put_tagged<4>(0xce, value) : put_tagged<8>(0xcf, value);
  }

  void put_signed(std::int64_t value) {
    if (value >= 0) return put_unsigned(value);
    if (value >= -32) return put_tag(value);
    if (value >= INT8_MIN) return put_tagged<1>(0xd0, value);
    if (value >= INT16_MIN) return put_tagged<2>(0xd1, value);
    value >= INT32_MIN ? put_tagged<4>(0xd2, value) : put_tagged<8>(0xd3, value);
  }

  void put_bytes(const void* data, std::size_t size) {
    if (size <= UINT8_MAX) {
      put_tagged<1>(0xc4, size);
    } else {
      size <= UINT16_MAX ? put_tagged<2>(0xc5, size) : put_tagged<4>(0xc6, size);
    }
    std::memcpy(extend(size), data, size);
  }

  std::string bytes_;
  std::size_t used_ = 0;
};

enum class Unknown { refuse, skip };

template <Unknown unknown>
class Reader : public Scanner {
 public:
  // A two-byte item of a list may take two hundred bytes once it is read.
  Reader(std::string_view bytes, std::size_t most_items) : Scanner(bytes), items_left_(most_items) {}

  void get(bool& to) { to = boolean(); }

  template <Number T>
  void get(T& to) {
    constexpr const char* expected = "expected an unsigned integer";
    const auto [bits, negative] = integer(expected);
    if (negative) malformed(expected);
    to = static_cast<T>(bits);
    if (static_cast<std::uint64_t>(to) != bits) malformed("an integer is out of range");
  }

  void get(std::int32_t& to) {
    const auto [bits, negative] = integer("expected an integer");
    if ((negative ? -bits : bits) > INT32_MAX) malformed("an integer is out of range");
    to = static_cast<std::int32_t>(bits);
  }

  // Bounded, so that no sum of a few durations can overflow.
  void get(Duration& to) {
    constexpr const char* expected = "expected a whole number of microseconds, below 2^56";
    const auto [bits, negative] = integer(expected);
    if ((negative ? -bits : bits) > std::uint64_t{1} << 56) malformed(expected);
    to = Duration(static_cast<std::int64_t>(bits));
  }

  template <class Clock>
  void get(std::chrono::time_point<Clock, Duration>& to) {
    Duration since_origin{};
    get(since_origin);
    to = std::chrono::time_point<Clock, Duration>(since_origin);
  }

  void get(std::string& to) { to = std::string(bytes()); }

  void get(Secret& to) {
    const std::string_view text = bytes();
    if (!text.empty() && text.size() != to.bytes.size()) malformed("a secret or handle must have 16 bytes");
    std::copy(text.begin(), text.end(), to.bytes.begin());
  }

  template <class T>
  void get(std::vector<T>& to) {
    std::size_t count = array();
    if (count > items_left_) malformed("its lists have too many items: send several frames");
    items_left_ -= count;
    to.reserve(std::min(count, limits::items_per_frame));
    for (; count > 0; --count) append_to(to);
  }

  template <class... T>
  void get(std::variant<T...>& to) {
    get_message<T...>([&to]<class Member>(std::in_place_type_t<Member>) -> Member& {
      return to.template emplace<Member>();
    });
  }

  template <Struct T>
  void get(T& to) {
    std::size_t count = array();
    if (Message<T> && count > 0) {
      unsigned kind = 0;
      get(kind);
      --count;
    }
    get_fields(to, count);
  }

 private:
  template <class T>
  void append_to(std::vector<T>& to) {
    get(to.emplace_back());
  }

  // Made once, as the kind that it is, since a variant is as large as its largest kind.
  template <class... T>
  void append_to(std::vector<std::variant<T...>>& to) {
    const bool known = get_message<T...>([&to]<class Member>(std::in_place_type_t<Member> type) -> Member& {
      return std::get<Member>(to.emplace_back(type));
    });
    if (!known) to.emplace_back();
  }

  // Fills what `make` returns, and is false if it skipped an unknown kind.
  template <class... T>
  bool get_message(const auto& make) {
    std::size_t count = array();
    if (count-- == 0) malformed("a message has no kind");
    unsigned kind = 0;
    get(kind);
    const auto get_if_kind = [&]<class Member>(std::in_place_type_t<Member> type) {
      if constexpr (Message<Member>) {
        if (Member::kind == kind) return get_fields(make(type), count), true;
      }
      return false;
    };
    if ((get_if_kind(std::in_place_type<T>) || ...)) return true;
    if (unknown == Unknown::refuse) {
      malformed(fmt::format("kind {} is unknown to this release; upgrade the broker", kind));
    }
    for (; count > 0; --count) skip();
    return false;
  }

  void get_fields(auto& to, std::size_t count) {
    if (count == 0) return;
    if (unknown == Unknown::refuse && count > std::tuple_size_v<decltype(to.fields())>) {
      malformed("it has more fields than this release knows; upgrade the broker");
    }
    std::apply([&](auto&... field) { ((count > 0 ? (--count, this->get(field)) : void()), ...); },
               to.fields());
    for (; count > 0; --count) skip();
  }

  std::size_t items_left_;
};

// Encodes [version, value].
template <class T>
std::string pack(unsigned version, const T& value) {
  Writer writer;
  writer.open_array(2);
  writer.put(version);
  writer.put(value);
  return writer.take();
}

template <class T, Unknown unknown>
T unpack(unsigned version, std::string_view bytes, std::size_t most_items = SIZE_MAX) try {
  Reader<unknown> reader(bytes, most_items);
  const std::size_t parts = reader.array();
  unsigned found = version;
  if (parts != 0) reader.get(found);
  if (found != version) {
    throw DecodeError(wire::Code::version,
                      fmt::format("got version {}, but this release knows version {}; upgrade the older side",
                                  found, version));
  }
  if (parts != 2) malformed("expected [version, message]");
  T value;
  reader.get(value);
  if (!reader.at_end()) malformed("bytes follow its end");
  return value;
} catch (const DecodeError&) {
  check_syntax(bytes);  // If they are not even msgpack, that is the cause to name.
  throw;
}

}  // namespace baton::packing

// Maps structs that list their fields (common/fields.h) to msgpack arrays and back. Zero fields at the
// end of an array are left out. Heavy: include it only where a codec is compiled.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <msgpack/object.hpp>
#include <msgpack/pack.hpp>
#include <msgpack/unpack.hpp>
#include <span>

#include "common/codec.h"
#include "common/limits.h"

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
  // Unlike append(), this inlines to a store for the few bytes of a number.
  [[gnu::always_inline]] void write(const char* data, std::size_t size) {
    if (used_ + size > bytes_.size()) [[unlikely]]
      grow(size);
    std::memcpy(bytes_.data() + used_, data, size);
    used_ += size;
  }

  std::string take() {
    bytes_.resize(used_);
    return std::move(bytes_);
  }

  void open_array(std::size_t size) { packer_.pack_array(static_cast<std::uint32_t>(size)); }

  void put(bool value) { value ? packer_.pack_true() : packer_.pack_false(); }
  void put(Number auto value) { packer_.pack_uint64(static_cast<std::uint64_t>(value)); }
  void put(Duration value) { packer_.pack_int64(value.count()); }
  void put(Time value) { put(value.time_since_epoch()); }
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
  void grow(std::size_t size) { bytes_.resize(2 * (used_ + size) + 100); }

  void put_bytes(const void* data, std::size_t size) {
    packer_.pack_bin(static_cast<std::uint32_t>(size));
    write(static_cast<const char*>(data), size);
  }

  std::string bytes_;
  std::size_t used_ = 0;
  msgpack::packer<Writer> packer_{*this};
};

enum class Unknown { refuse, skip };

[[noreturn]] inline void malformed(std::string_view why) {
  throw DecodeError(wire::Code::malformed, fmt::format("malformed message: {}", why));
}

template <Unknown unknown>
struct Reader {
  using Object = msgpack::object;

  static std::span<const Object> items(const Object& from) {
    if (from.type != msgpack::type::ARRAY) malformed("expected an array");
    return {from.via.array.ptr, from.via.array.size};
  }

  static std::string_view bytes(const Object& from) {
    if (from.type == msgpack::type::STR) return {from.via.str.ptr, from.via.str.size};
    if (from.type != msgpack::type::BIN) malformed("expected a string");
    return {from.via.bin.ptr, from.via.bin.size};
  }

  static void get(const Object& from, bool& to) {
    if (from.type != msgpack::type::BOOLEAN) malformed("expected true or false");
    to = from.via.boolean;
  }

  template <Number T>
  static void get(const Object& from, T& to) {
    if (from.type != msgpack::type::POSITIVE_INTEGER) malformed("expected an unsigned integer");
    to = static_cast<T>(from.via.u64);
    if (static_cast<std::uint64_t>(to) != from.via.u64) malformed("an integer is out of range");
  }

  // Bounded, so that no sum of a few durations can overflow.
  static void get(const Object& from, Duration& to) {
    constexpr std::int64_t bound = std::int64_t{1} << 56;
    const bool fits = (from.type == msgpack::type::POSITIVE_INTEGER && from.via.u64 <= bound) ||
                      (from.type == msgpack::type::NEGATIVE_INTEGER && from.via.i64 >= -bound);
    if (!fits) malformed("expected a whole number of microseconds, below 2^56");
    to = Duration(from.via.i64);
  }

  static void get(const Object& from, Time& to) {
    Duration since_origin{};
    get(from, since_origin);
    to = Time(since_origin);
  }

  static void get(const Object& from, std::string& to) { to = bytes(from); }

  static void get(const Object& from, Secret& to) {
    const std::string_view text = bytes(from);
    if (!text.empty() && text.size() != to.bytes.size()) malformed("a secret or handle must have 16 bytes");
    std::copy(text.begin(), text.end(), to.bytes.begin());
  }

  template <class T>
  static void get(const Object& from, std::vector<T>& to) {
    to.reserve(std::min(items(from).size(), limits::items_per_frame));
    for (const Object& item : items(from)) get(item, to.emplace_back());
  }

  template <class... T>
  static void get(const Object& from, std::variant<T...>& to) {
    if (items(from).empty()) malformed("a message has no kind");
    unsigned kind = 0;
    get(items(from).front(), kind);
    const auto get_if_kind = [&]<class Member>(std::type_identity<Member>) {
      if constexpr (Message<Member>) {
        if (Member::kind == kind) return get(from, to.template emplace<Member>()), true;
      }
      return false;
    };
    if (!(get_if_kind(std::type_identity<T>{}) || ...) && unknown == Unknown::refuse) {
      malformed(fmt::format("kind {} is unknown to this release; upgrade the broker", kind));
    }
  }

  template <Struct T>
  static void get(const Object& from, T& to) {
    const auto given = items(from).subspan(Message<T> ? 1 : 0);
    if (unknown == Unknown::refuse && given.size() > std::tuple_size_v<decltype(to.fields())>) {
      malformed("it has more fields than this release knows; upgrade the broker");
    }
    [[maybe_unused]] std::size_t index = 0;
    std::apply([&](auto&... field) { ((index < given.size() ? get(given[index++], field) : void()), ...); },
               to.fields());
  }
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

inline msgpack::object parse(msgpack::zone& zone, std::string_view bytes) {
  // Without a limit, a forged five-byte array header allocates gigabytes.
  const msgpack::unpack_limit limit(bytes.size(), 0, bytes.size(), bytes.size(), 0, limits::frame_depth);
  const auto refer_to_input = [](msgpack::type::object_type, std::size_t, void*) { return true; };
  std::size_t used = 0;
  msgpack::object root;
  try {
    root = msgpack::unpack(zone, bytes.data(), bytes.size(), used, refer_to_input, nullptr, limit);
  } catch (const msgpack::depth_size_overflow&) {
    malformed(fmt::format("it is nested deeper than {} levels", limits::frame_depth));
  } catch (const msgpack::unpack_error& error) {
    malformed(fmt::format("it is not msgpack made of whole arrays ({})", error.what()));
  }
  if (used != bytes.size()) malformed("bytes follow its end");
  return root;
}

template <class T, Unknown unknown>
T unpack(unsigned version, std::string_view bytes) {
  // Freeing 64 KiB or more makes malloc tidy its whole heap.
  msgpack::zone zone(std::clamp<std::size_t>(16 * bytes.size(), 960, 32'768));
  const auto parts = Reader<unknown>::items(parse(zone, bytes));
  unsigned found = version;
  if (!parts.empty()) Reader<unknown>::get(parts[0], found);
  if (found != version) {
    throw DecodeError(wire::Code::version,
                      fmt::format("got version {}, but this release knows version {}; upgrade the older side",
                                  found, version));
  }
  if (parts.size() != 2) malformed("expected [version, message]");
  T value;
  Reader<unknown>::get(parts[1], value);
  return value;
}

}  // namespace baton::packing

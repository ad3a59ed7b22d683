#pragma once

#include <cstdint>
#include <string_view>

namespace baton::packing {

// Throws a DecodeError.
[[noreturn]] void malformed(std::string_view why);

// Throws if their start shows that `bytes` are not exactly one msgpack value, within the protocol's limits.
void check_syntax(std::string_view bytes);

// Reads msgpack values of known types, one after another. The library's parser builds a tree first, which
// costs a broker more than all its locking.
class Scanner {
 public:
  explicit Scanner(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

  // Returns the number of items, which may be forged.
  std::size_t array() {
    const unsigned tag = byte();
    if ((tag & 0xf0) == 0x90) return tag & 0x0f;
    if (tag != 0xdc && tag != 0xdd) malformed("expected an array");
    return big_endian(tag - 0xdb);
  }

  // Of a str or a bin.
  std::string_view bytes() {
    const unsigned tag = byte();
    if (tag >= 0xc4 && tag <= 0xc6) return take(big_endian(tag - 0xc4));
    if (tag >= 0xd9 && tag <= 0xdb) return take(big_endian(tag - 0xd9));
    if ((tag & 0xe0) != 0xa0) malformed("expected a string");
    return take(tag & 0x1f);
  }

  bool boolean() {
    const unsigned tag = byte();
    if (tag != 0xc2 && tag != 0xc3) malformed("expected true or false");
    return tag == 0xc3;
  }

  struct Integer {
    std::uint64_t bits = 0;  // In two's complement, if negative.
    bool negative = false;
  };

  Integer integer(const char* otherwise) {
    const unsigned tag = byte();
    if (tag < 0x80) return {tag};
    if (tag >= 0xcc && tag <= 0xcf) return {big_endian(tag - 0xcc)};
    return signed_integer(tag, otherwise);
  }

  void skip();  // One value of any type.

 private:
  Integer signed_integer(unsigned tag, const char* otherwise);

  std::string_view take(std::size_t size) {
    if (size > rest_.size()) malformed("it is cut short");
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }

  unsigned byte() { return static_cast<unsigned char>(take(1).front()); }

  // Of 2^`width` bytes.
  std::uint64_t big_endian(unsigned width) {
    std::uint64_t value = 0;
    for (const char part : take(std::size_t{1} << width))
      value = value << 8 | static_cast<unsigned char>(part);
    return value;
  }

  std::string_view rest_;
};

}  // namespace baton::packing

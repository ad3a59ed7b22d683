#pragma once

#include <array>

#include "common/wire/messages.h"

namespace baton::fuzz {

// Few, so that requests meet.
inline constexpr std::array<const char*, 4> lock_names{"a", "b", "c", "d\n\x1b"};

// Turns an input's bytes into field values: mostly likely ones, and now and then hostile ones that a frame
// can still carry. Past the end, every byte is 0.
class Values {
 public:
  explicit Values(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] bool empty() const { return bytes_.empty(); }
  unsigned below(std::size_t bound);
  bool one_in(unsigned count) { return below(count) == count - 1; }

  std::uint64_t number(std::uint64_t likely);
  Duration duration(Duration likely);
  Duration span();
  std::string text(const char* likely);
  std::string name();
  std::vector<std::string> more_names();
  std::string condition() { return text(one_in(4) ? "full" : "empty"); }
  Secret handle();
  wire::Terms terms();
  wire::Definition definition();

 private:
  wire::Rate rate();
  wire::JobTerms job();

  std::string_view bytes_;
};

}  // namespace baton::fuzz

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace baton::broker::http {

// The reverse of escaped(). What is not an escape stands for itself.
std::string unescaped(std::string_view text);

// The best is first.
enum class Match : std::uint8_t {
  exact,
  alike,  // It differs only in ASCII case, or in the filter's outer spaces.
  part,
  none,
};

// What an operator typed, to find a name or a label. It may have been copied from the page, where a backslash
// starts an escape, or from a script, where it does not. So both readings count.
class TextFilter {
 public:
  explicit TextFilter(std::string_view typed);

  // An empty filter matches nothing.
  [[nodiscard]] bool empty() const { return readings_.empty(); }
  Match match(std::string_view text);

 private:
  struct Reading {
    std::string exact;
    std::string loose;
  };

  std::vector<Reading> readings_;
  std::string lowered_;
};

}  // namespace baton::broker::http

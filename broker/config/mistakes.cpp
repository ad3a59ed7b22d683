#include "broker/config/mistakes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "common/base/text.h"

namespace baton::broker {
namespace {

// The length of the longest subsequence that they share.
std::size_t letters_in_common(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  for (const char letter : one) {
    std::size_t diagonal = 0;
    for (std::size_t i = 1; i < row.size(); ++i)
      diagonal = std::exchange(row[i], letter == other[i - 1] ? diagonal + 1 : std::max(row[i], row[i - 1]));
  }
  return row.back();
}

}  // namespace

void require(bool condition, const std::string& otherwise) {
  if (!condition) throw std::invalid_argument(otherwise);
}

std::string without_secrets(std::string text) {
  constexpr std::string_view hex_digits = "0123456789abcdefABCDEF";
  constexpr std::size_t longest_shown = 24;
  for (std::size_t at = 0; (at = text.find_first_of(hex_digits, at)) != std::string::npos;) {
    const std::size_t length = std::min(text.find_first_not_of(hex_digits, at), text.size()) - at;
    if (length > longest_shown) {
      text.replace(at, length, "...");
    } else {
      at += length;
    }
  }
  return text;
}

std::string_view nearest(std::string_view word, const Choices& choices) {
  const auto likeness = [word](std::string_view choice) {
    return static_cast<double>(letters_in_common(word, lower_case(choice))) /
           static_cast<double>(word.size() + choice.size());
  };
  return *std::max_element(choices.begin(), choices.end(),
                           [&](auto one, auto other) { return likeness(one) < likeness(other); });
}

std::size_t choose(std::string_view text, std::string_view what, const Choices& choices) {
  const std::string word = lower_case(trim(text));
  const auto found = std::find_if(choices.begin(), choices.end(),
                                  [&word](std::string_view choice) { return lower_case(choice) == word; });
  if (found != choices.end()) return found - choices.begin();
  throw std::invalid_argument(fmt::format("{} is not a {}: choose {} or {}. The nearest is {}", quoted(text),
                                          what, fmt::join(choices.begin(), choices.end() - 1, ", "),
                                          choices.back(), nearest(word, choices)));
}

}  // namespace baton::broker

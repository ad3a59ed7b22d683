// Telling an operator what is wrong with a setting. Each mistake is a std::invalid_argument.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace baton::broker {

using Choices = std::vector<std::string_view>;

void require(bool condition, const std::string& otherwise);

// Hides whatever looks like a key, since a secret may be pasted anywhere.
std::string without_secrets(std::string text);

// Runs `read`, and puts `place` before any mistake that it finds.
template <class Read>
auto blaming(const std::string& place, const Read& read) {
  try {
    return read();
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(place + ": " + error.what());
  }
}

std::string_view nearest(std::string_view word, const Choices& choices);

// The index of `text` among `choices`, whatever its case and the spaces round it.
std::size_t choose(std::string_view text, std::string_view what, const Choices& choices);

}  // namespace baton::broker

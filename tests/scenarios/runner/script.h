// The text of a story: its commands, the output that each should have, and its variants.
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace baton::scenario {

// A story that is mistyped, or that went otherwise than it says.
class StoryError : public std::runtime_error {
 public:
  explicit StoryError(const std::string& message, std::size_t line = 0)
      : std::runtime_error(message), line_(line) {}

  // Counted from 1. It is 0 if no one line is at fault.
  [[nodiscard]] std::size_t line() const { return line_; }

 private:
  std::size_t line_;
};

using Lines = std::vector<std::string>;

// A value for each variable of the story.
using Variant = std::map<std::string, std::string>;

struct Step {
  std::size_t line = 0;
  std::string command;
  Lines expected;  // From the lines that follow the command at once.
};

struct Script {
  Lines lines;
  std::vector<Step> steps;
  std::vector<Variant> variants;  // One, with no variables, if the story does not vary.
};

Script parse_script(const std::string& text);

// The script's own lines, with each step's expected output as it is now.
std::string script_text(const Script& script);

// Replaces each $variable.
std::string substituted(const std::string& text, const Variant& variant);

}  // namespace baton::scenario

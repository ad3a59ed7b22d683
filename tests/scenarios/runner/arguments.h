#pragma once

#include <deque>
#include <optional>
#include <utility>

#include "common/base/time.h"
#include "tests/scenarios/runner/script.h"

namespace baton::scenario {

// The words of one command. A command takes those that it understands, and any that are left are a mistake.
class Arguments {
 public:
  explicit Arguments(const std::string& command);

  // The LABEL of "LABEL = command", if there is one.
  std::optional<std::string> label() { return std::exchange(label_, {}); }

  // Each takes the next word that is not an option. `what` describes it, in case it is missing.
  std::string word(std::string_view what);
  std::string choice(const Lines& choices);
  Duration duration() { return parse_duration(word("a duration")); }
  Lines remaining_words(std::string_view what);

  // Each takes the option NAME=VALUE.
  std::optional<std::string> text_option(const std::string& name);
  std::optional<Duration> duration_option(const std::string& name);
  std::optional<std::uint32_t> number_option(const std::string& name);
  std::optional<bool> yes_or_no_option(const std::string& name);
  std::map<std::string, std::string> remaining_options() { return std::exchange(options_, {}); }

  void require_all_taken() const;

 private:
  std::optional<std::string> label_;
  std::deque<std::string> words_;
  std::map<std::string, std::string> options_;
};

// Says that `word` is no `kind`, and lists what is.
StoryError unknown_word(std::string_view kind, std::string_view word, const Lines& known);

template <class Value>
Lines keys_of(const std::map<std::string, Value>& table) {
  Lines keys;
  keys.reserve(table.size());
  for (const auto& entry : table) keys.push_back(entry.first);
  return keys;
}

// Throws unknown_word() if the table lacks it.
auto& look_up(auto& table, std::string_view kind, const std::string& word) {
  const auto found = table.find(word);
  if (found == table.end()) throw unknown_word(kind, word, keys_of(table));
  return found->second;
}

}  // namespace baton::scenario

#include "tests/scenarios/runner/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <sstream>

#include "common/base/text.h"

namespace baton::scenario {

Arguments::Arguments(const std::string& command) {
  std::istringstream stream(command);
  Lines words(std::istream_iterator<std::string>{stream}, {});
  if (words.size() > 1 && words[1] == "=") {
    label_ = words[0];
    words.erase(words.begin(), words.begin() + 2);
  }
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    if (equals == word.npos) {
      words_.push_back(word);
    } else if (words_.empty() || equals == 0 || equals + 1 == word.size()) {
      throw StoryError("write 'LABEL = command' with spaces round the sign, and 'OPTION=VALUE' without");
    } else if (!options_.emplace(word.substr(0, equals), word.substr(equals + 1)).second) {
      throw StoryError(quoted(word.substr(0, equals)) + " is given twice");
    }
  }
}

std::string Arguments::word(std::string_view what) {
  if (words_.empty()) throw StoryError(fmt::format("{} is missing", what));
  std::string word = std::move(words_.front());
  words_.pop_front();
  return word;
}

std::string Arguments::choice(const Lines& choices) {
  std::string chosen = word(fmt::format("{}", fmt::join(choices, " or ")));
  if (std::count(choices.begin(), choices.end(), chosen) == 0) throw unknown_word("choice", chosen, choices);
  return chosen;
}

Lines Arguments::remaining_words(std::string_view what) {
  Lines words{word(what)};
  while (!words_.empty()) words.push_back(word(what));
  return words;
}

std::optional<std::string> Arguments::text_option(const std::string& name) {
  const auto option = options_.extract(name);
  return option ? std::optional(option.mapped()) : std::nullopt;
}

std::optional<Duration> Arguments::duration_option(const std::string& name) {
  const auto text = text_option(name);
  return text ? std::optional(parse_duration(*text)) : std::nullopt;
}

std::optional<std::uint32_t> Arguments::number_option(const std::string& name) {
  const auto text = text_option(name);
  if (!text) return {};
  std::uint32_t number = 0;
  const char* end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, number);
  if (stop != end || error != std::errc{})
    throw StoryError(name + " must be a whole number, not " + quoted(*text));
  return number;
}

std::optional<bool> Arguments::yes_or_no_option(const std::string& name) {
  const auto text = text_option(name);
  if (!text) return {};
  if (*text != "yes" && *text != "no") throw StoryError(name + " must be yes or no, not " + quoted(*text));
  return *text == "yes";
}

void Arguments::require_all_taken() const {
  if (label_) throw StoryError("this command makes nothing that " + quoted(*label_) + " could name");
  if (!words_.empty()) throw StoryError(quoted(words_.front()) + " is one word too many");
  if (!options_.empty()) throw StoryError("this command has no option " + quoted(options_.begin()->first));
}

StoryError unknown_word(std::string_view kind, std::string_view word, const Lines& known) {
  if (known.empty()) return StoryError(fmt::format("{} is no {}, and there is none yet", quoted(word), kind));
  return StoryError(fmt::format("{} is no {}. There are: {}", quoted(word), kind, fmt::join(known, ", ")));
}

}  // namespace baton::scenario

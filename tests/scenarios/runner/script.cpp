#include "tests/scenarios/runner/script.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "common/base/text.h"

namespace baton::scenario {
namespace {

constexpr std::string_view output_mark = "->";
constexpr std::string_view vary_mark = "vary ";
constexpr std::size_t most_variants = 256;

// Unlike split_list(), it keeps empty items.
Lines split_at(std::string_view text, char separator) {
  Lines items;
  std::istringstream stream(std::string(text) + separator);
  for (std::string item; std::getline(stream, item, separator);) items.emplace_back(trim(item));
  return items;
}

// Combines each variant so far with each row of "NAME, NAME: VALUE, VALUE | VALUE, VALUE".
std::vector<Variant> varied(const std::vector<Variant>& variants, std::string_view table, std::size_t line) {
  const std::size_t colon = table.find(':');
  if (colon == table.npos) throw StoryError("a colon is missing. Write: vary NAME: VALUE | VALUE", line);
  const Lines names = split_at(table.substr(0, colon), ',');
  std::vector<Variant> combined;
  for (const std::string& row : split_at(table.substr(colon + 1), '|')) {
    const Lines values = split_at(row, ',');
    if (values.size() != names.size())
      throw StoryError(fmt::format("{} needs a value for each of: {}", quoted(row), fmt::join(names, ", ")),
                       line);
    for (Variant variant : variants) {
      for (std::size_t index = 0; index < names.size(); ++index) {
        if (!variant.emplace(names[index], values[index]).second)
          throw StoryError(quoted(names[index]) + " is varied twice", line);
      }
      combined.push_back(std::move(variant));
    }
  }
  if (combined.size() > most_variants)
    throw StoryError(fmt::format("a story may have {} variants at most. Split it", most_variants), line);
  return combined;
}

// A variable that nothing uses would only repeat the same story.
void require_variables_are_used(const Script& script) {
  for (const auto& variable : script.variants.front()) {
    const std::string use = "$" + variable.first;
    const auto uses_it = [&use](const std::string& line) { return line.find(use) != line.npos; };
    if (std::none_of(script.lines.begin(), script.lines.end(), uses_it))
      throw StoryError(quoted(variable.first) + " is varied, but no line uses " + escaped(use));
  }
}

}  // namespace

Script parse_script(const std::string& text) {
  Script script{.variants = {Variant{}}};
  std::vector<std::pair<std::size_t, std::string>> tables;  // Each with the number of its first line.
  std::istringstream stream(text);
  for (std::string untrimmed; std::getline(stream, untrimmed);) {
    script.lines.push_back(untrimmed);
    const std::size_t number = script.lines.size();
    const std::string_view line = trim(untrimmed);
    if (line.starts_with(output_mark)) {
      Step* step = script.steps.empty() ? nullptr : &script.steps.back();
      if (step == nullptr || step->line + step->expected.size() + 1 != number)
        throw StoryError("expected output must come straight after its command", number);
      step->expected.emplace_back(trim(line.substr(output_mark.size())));
    } else if (line.starts_with(vary_mark)) {
      tables.emplace_back(number, line.substr(vary_mark.size()));
    } else if (line.starts_with('|')) {
      if (tables.empty())
        throw StoryError("a row of values must follow a line that begins with 'vary'", number);
      std::string& table = tables.back().second;
      table += table.ends_with(':') ? line.substr(1) : line;
    } else if (const std::string_view command = trim(line.substr(0, line.find('#'))); !command.empty()) {
      script.steps.push_back({number, std::string(command)});
    }
  }
  if (script.steps.empty()) throw StoryError("the story has no commands");
  for (const auto& [number, table] : tables) script.variants = varied(script.variants, table, number);
  require_variables_are_used(script);
  return script;
}

std::string script_text(const Script& script) {
  std::string text;
  auto step = script.steps.begin();
  for (std::size_t number = 1; number <= script.lines.size(); ++number) {
    const std::string& line = script.lines[number - 1];
    if (!trim(line).starts_with(output_mark)) text += line + "\n";
    if (step == script.steps.end() || step->line != number) continue;
    const char* ending = line.ends_with('\r') ? "\r\n" : "\n";
    for (const std::string& output : step->expected)
      text += fmt::format("{} {}{}", output_mark, output, ending);
    ++step;
  }
  return text;
}

std::string substituted(const std::string& text, const Variant& variant) {
  const std::size_t dollar = text.find('$');
  if (dollar == text.npos) return text;
  const std::size_t end =
      std::min(text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", dollar + 1), text.size());
  const std::string name = text.substr(dollar + 1, end - dollar - 1);
  const auto found = variant.find(name);
  if (found == variant.end()) throw StoryError("no line says: vary " + name + ": VALUE | VALUE");
  return text.substr(0, dollar) + found->second + substituted(text.substr(end), variant);
}

}  // namespace baton::scenario

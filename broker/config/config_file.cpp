#include "broker/config/config_file.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>

#include "broker/config/mistakes.h"
#include "common/base/text.h"

namespace baton::broker {
namespace {

constexpr std::size_t config_bytes = std::size_t{16} << 20;

std::string place_of(const toml::source_region& region) {
  return fmt::format("{}:{}", *region.path, region.begin.line);
}

// So that a value means the same as it does after a flag.
std::string as_text(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
  if (const auto* truth = node.as_boolean()) return truth->get() ? "true" : "false";
  throw std::invalid_argument("expected text in quotes, a number, true or false");
}

std::vector<ConfigEntry> entries_of(const toml::table& table);

void add_value(ConfigEntry& entry, const toml::node& node) {
  if (const auto* table = node.as_table()) {
    require(entry.is_list,
            fmt::format("{}: {} is a section, and the only sections are [[keys]], in double brackets. Other "
                        "settings go at the top",
                        entry.place, quoted(entry.name)));
    entry.tables.push_back(entries_of(*table));
  } else {
    blaming(entry.place + ": " + escaped(entry.name), [&] { entry.values.push_back(as_text(node)); });
  }
}

std::vector<ConfigEntry> entries_of(const toml::table& table) {
  std::map<toml::source_position, ConfigEntry> by_position;
  for (const auto& [key, node] : table) {
    ConfigEntry& entry = by_position[key.source().begin];
    entry = {lower_case(trim(key.str())), place_of(key.source()), node.is_array()};
    std::replace(entry.name.begin(), entry.name.end(), '-', '_');
    if (!entry.is_list) {
      add_value(entry, node);
      continue;
    }
    for (const toml::node& item : *node.as_array()) add_value(entry, item);
  }
  std::vector<ConfigEntry> entries;
  std::map<std::string, std::string> places;
  for (auto& [position, entry] : by_position) {
    const auto [first, is_new] = places.emplace(entry.name, entry.place);
    require(is_new, fmt::format("{}: {} is already set at {}: remove one", entry.place, quoted(entry.name),
                                first->second));
    entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace

std::string read_small_file(const std::filesystem::path& path, std::size_t most_bytes) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 4096> block{}; file && text.size() <= most_bytes;) {
    file.read(block.data(), block.size());
    text.append(block.data(), file.gcount());
  }
  if (text.size() > most_bytes)
    throw std::invalid_argument(fmt::format("the file may have at most {} bytes", most_bytes));
  if (!file.eof()) throw std::invalid_argument("cannot read the file: " + errno_text(errno));
  require(text.find('\0') == std::string::npos, "the file is not UTF-8 text: save it as that");
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::vector<ConfigEntry> read_config_file(const std::filesystem::path& path) {
  const std::string name = escaped(path.native());
  const std::string text = blaming(name, [&] { return read_small_file(path, config_bytes); });
  try {
    return entries_of(toml::parse(text, name));
  } catch (const toml::parse_error& error) {
    // What it saw may be the start of a password.
    const std::string_view why = error.description().substr(0, error.description().find(", saw "));
    throw std::invalid_argument(fmt::format(
        "{}: this is not TOML ({}). Write name = \"value\", with straight quotes, once for each name",
        place_of(error.source()), printable(why)));
  }
}

}  // namespace baton::broker

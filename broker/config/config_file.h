// The TOML file, as plain text with line numbers. It knows no setting's name or meaning.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace baton::broker {

struct ConfigEntry {
  std::string name;   // In lower case, with underscores.
  std::string place;  // FILE:LINE
  bool is_list = false;
  std::vector<std::string> values;               // Exactly one, unless it is a list.
  std::vector<std::vector<ConfigEntry>> tables;  // Of [[name]], which counts as a list.
};

// In the file's order. Throws std::invalid_argument.
std::vector<ConfigEntry> read_config_file(const std::filesystem::path& path);

// Throws std::invalid_argument, whose message leaves out the name: that may be a misplaced password.
std::string read_small_file(const std::filesystem::path& path, std::size_t most_bytes);

}  // namespace baton::broker

#pragma once

#include <string>
#include <vector>

#include "broker/config/settings.h"

namespace baton::broker {

// A setting's value, from a flag, a variable or the file.
struct Given {
  std::string text;              // The items of a list have commas between them.
  std::filesystem::path folder;  // What a path is relative to.
};

// some_name in the file is the flag --some-name and the variable BATON_SOME_NAME.
struct Setting {
  enum Trait : std::uint8_t {
    witness_too = 1,
    relay_too = 2,
    relay_only = 4,
    list = 8,
    no_variable = 16,
    gateway_too = 32,
    gateway_only = 64
  };

  std::string_view name;
  std::string_view type;  // For the help. Empty if the flag takes no value.
  std::string help;
  void (*apply)(Settings&, const Given&);  // Throws std::invalid_argument.
  unsigned traits = 0;

  [[nodiscard]] bool is(Trait trait) const { return (traits & trait) != 0; }
  [[nodiscard]] bool is_for(Program program) const;
};

const std::vector<Setting>& all_settings();
std::vector<Setting> settings_of(Program program);

}  // namespace baton::broker

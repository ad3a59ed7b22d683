#include "broker/config/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sysexits.h>

#include <CLI/CLI.hpp>

#include "broker/config/about.h"
#include "broker/config/consistency.h"
#include "broker/config/key_tables.h"
#include "broker/config/mistakes.h"
#include "broker/config/setting_table.h"
#include "common/base/text.h"
#include "common/system/help_layout.h"

namespace baton::broker {
namespace {

std::string flag_of(const Setting& setting) {
  std::string flag = "--" + std::string(setting.name);
  std::replace(flag.begin(), flag.end(), '_', '-');
  return flag;
}

std::string variable_of(const Setting& setting) {
  std::string variable = "BATON_";
  for (const char letter : setting.name) variable += static_cast<char>(std::toupper(letter));
  return variable;
}

Program program_named(std::string_view word) {
  for (const Program program : {Program::witness, Program::relay, Program::gateway}) {
    if (lower_case(trim(word)) == about(program).noun) return program;
  }
  return Program::broker;
}

Setting setting_for(const ConfigEntry& entry, Program program) {
  Choices names{program == Program::gateway ? "tokens" : "keys"};
  for (const Setting& setting : settings_of(program)) {
    names.push_back(setting.name);
    if (setting.name != entry.name) continue;
    require(entry.tables.empty(), "expected a value, not a section");
    require(!entry.is_list || setting.is(Setting::list), "expected one value, not a list");
    return setting;
  }
  const bool is_of_another = std::ranges::count(all_settings(), entry.name, &Setting::name) != 0;
  const std::string cause =
      is_of_another ? fmt::format("a {} has no such setting: give it a file of its own", about(program).noun)
                    : "there is no such setting";
  throw std::invalid_argument(fmt::format("{}. The nearest is {}", cause, nearest(entry.name, names)));
}

// Calls `apply` for each setting in the file, and returns its keys.
template <class Apply>
AllowedKeys read_config(const Settings& settings, Places& places, const Apply& apply) {
  const std::filesystem::path folder = settings.config.parent_path();
  AllowedKeys keys;
  for (const ConfigEntry& entry : read_config_file(settings.config)) {
    const std::string& place = places[entry.name] = entry.place + ": " + escaped(entry.name);
    if (settings.program == Program::gateway && (entry.name == "tokens" || entry.name == "keys")) {
      require(entry.name == "tokens", place + ": a gateway's callers have [[tokens]], and not keys");
      keys = read_key_tables(entry, folder);
    } else if (entry.name == "keys") {
      require(settings.program != Program::relay,
              place + ": a relay asks its clients for no key: remove these");
      keys = read_key_tables(entry, folder);
    } else {
      const Given given{fmt::format("{}", fmt::join(entry.values, ",")), folder};
      blaming(place, [&] { apply(setting_for(entry, settings.program), given); });
    }
  }
  return keys;
}

void add_flags(CLI::App& app, const Settings& settings) {
  app.add_option("--config")
      ->description("A TOML file of settings")
      ->type_name("FILE")
      ->envname("BATON_CONFIG");
  app.add_flag("--check-config")->description("Check the settings, and exit");
  for (const Setting& setting : settings_of(settings.program)) {
    CLI::Option* option =
        setting.type.empty() ? app.add_flag(flag_of(setting)) : app.add_option(flag_of(setting));
    option->description(setting.help)->type_name(std::string(setting.type));
    if (!setting.is(Setting::no_variable)) option->envname(variable_of(setting));
  }
}

void apply_flags_and_variables(const CLI::App& app, Settings& settings, Places& places) {
  const std::vector<CLI::Option*>& typed = app.parse_order();
  for (const Setting& setting : settings_of(settings.program)) {
    const CLI::Option* option = app.get_option(flag_of(setting));
    if (option->empty()) continue;
    const bool is_flag = std::count(typed.begin(), typed.end(), option) != 0;
    const std::string& place = places[std::string(setting.name)] =
        is_flag ? flag_of(setting) : variable_of(setting);
    settings.overridden_by[std::string(setting.name)] = place;
    blaming(place, [&] { setting.apply(settings, {option->results().back()}); });
  }
}

Places gather(const CLI::App& app, Settings& settings) {
  Places places;
  if (const CLI::Option* config = app.get_option("--config"); !config->empty()) {
    settings.config = trim(config->results().back());
    require(!settings.config.empty(), "--config needs a file's name");
    settings.keys = read_config(settings, places, [&](const Setting& setting, const Given& given) {
      setting.apply(settings, given);
      settings.in_file[std::string(setting.name)] = given.text;
    });
  }
  apply_flags_and_variables(app, settings, places);
  make_consistent(settings, places);
  return places;
}

}  // namespace

std::variant<Settings, int> read_settings(int argc, char** argv) {
  Settings settings{.program = program_named(argc > 1 ? argv[1] : ""), .listen = Address::parse("127.0.0.1")};
  if (settings.program == Program::gateway) settings.listen.port = gateway_port;
  const About& self = about(settings.program);
  CLI::App app(self.summary, self.command);
  app.option_defaults()->ignore_case();
  app.footer(self.footer);
  keep_help_as_written(app);
  app.set_version_flag("--version", "batond " BATON_VERSION);
  add_flags(app, settings);
  try {
    settings.program == Program::broker ? app.parse(argc, argv) : app.parse(argc - 1, argv + 1);
    const Places places = gather(app, settings);
    if (app.count("--check-config") == 0) return settings;
    check_exposure(settings, places);
    fmt::print("The settings are valid, {}\n",
               settings.config.empty() ? "with no config file" : "with " + escaped(settings.config.native()));
    return 0;
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    fmt::print(stderr, "batond: {}. See {} --help\n", without_secrets(escaped(error.what())), self.command);
  } catch (const std::invalid_argument& error) {
    fmt::print(stderr, "batond: {}\n", without_secrets(error.what()));
  }
  return EX_USAGE;
}

Reread reread_config(const Settings& settings) try {
  require(!settings.config.empty(), "there is no --config to read");
  Places places;
  Settings fresh;
  Reread reread{read_config(settings, places, [&fresh](const Setting& setting, const Given& given) {
    if (setting.name == "log_level") setting.apply(fresh, given);
    fresh.in_file[std::string(setting.name)] = given.text;
  })};
  require(settings.key || reread.keys.empty() || settings.program == Program::gateway,
          places["keys"] + ": the broker started without a key of its own: set key, and restart it");
  reread.log_level = settings.overridden_by.contains("log_level") ? settings.log.level : fresh.log.level;

  std::map<std::string, std::string> at_start = settings.in_file;
  for (const Setting& setting : settings_of(settings.program)) {
    const std::string name(setting.name);
    if (fresh.in_file[name] == at_start[name]) continue;
    if (const auto flag = settings.overridden_by.find(name); flag != settings.overridden_by.end()) {
      reread.ignored.push_back(fmt::format("{} has changed, but {} overrides the file", name, flag->second));
    } else if (name != "log_level") {
      reread.ignored.push_back(name + " has changed, and takes a restart");
    }
  }
  return reread;
} catch (const std::invalid_argument& error) {
  throw std::invalid_argument(without_secrets(error.what()));
}

}  // namespace baton::broker

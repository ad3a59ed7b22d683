#include "broker/config/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sysexits.h>

#include <CLI/CLI.hpp>

#include "broker/config/consistency.h"
#include "broker/config/key_tables.h"
#include "broker/config/mistakes.h"
#include "broker/config/setting_table.h"
#include "common/base/text.h"
#include "common/system/help_layout.h"

namespace baton::broker {
namespace {

constexpr const char* examples = R"(Examples:
  $ batond
  $ batond --listen 10.0.0.1:7411 --insecure --data /var/lib/baton
  $ batond --listen ipc:///run/baton.sock --max-session-timeout 5m
  $ batond --config /etc/baton/batond.toml --check-config

  A failover pair and its witness. A member also uses the two ports after its own:
    $ batond witness --listen 127.0.0.1:7400 --data w
    $ batond --listen 127.0.0.1:7411 --data a --peer 127.0.0.1:7421 --arbiter witness://127.0.0.1:7400
    $ batond --listen 127.0.0.1:7421 --data b --peer 127.0.0.1:7411 --arbiter witness://127.0.0.1:7400

A flag beats its variable, which beats the config file, where --log-level is log_level.
A duration is 250ms, 5s, 2m, 1h, or seconds such as 1.5. On SIGTERM a primary hands over to its standby.
Holders keep their locks if some broker is primary again within their leases.)";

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

bool applies(const Setting& setting, const Settings& settings) {
  return !settings.witness || setting.is(Setting::witness_too);
}

const Setting& setting_for(const ConfigEntry& entry, const Settings& settings) {
  Choices names{"keys"};
  for (const Setting& setting : all_settings()) {
    if (applies(setting, settings)) names.push_back(setting.name);
    if (setting.name != entry.name) continue;
    require(applies(setting, settings), "a witness has no such setting: give it a file of its own");
    require(entry.tables.empty(), "expected a value, not a section");
    require(!entry.is_list || setting.is(Setting::list), "expected one value, not a list");
    return setting;
  }
  throw std::invalid_argument(
      fmt::format("there is no such setting. The nearest is {}", nearest(entry.name, names)));
}

// Calls `apply` for each setting in the file, and returns its keys.
template <class Apply>
AllowedKeys read_config(const Settings& settings, Places& places, const Apply& apply) {
  const std::filesystem::path folder = settings.config.parent_path();
  AllowedKeys keys;
  for (const ConfigEntry& entry : read_config_file(settings.config)) {
    const std::string& place = places[entry.name] = entry.place + ": " + escaped(entry.name);
    if (entry.name == "keys") {
      keys = read_key_tables(entry, folder);
    } else {
      const Given given{fmt::format("{}", fmt::join(entry.values, ",")), folder};
      blaming(place, [&] { apply(setting_for(entry, settings), given); });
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
  for (const Setting& setting : all_settings()) {
    if (!applies(setting, settings)) continue;
    CLI::Option* option =
        setting.type.empty() ? app.add_flag(flag_of(setting)) : app.add_option(flag_of(setting));
    option->description(setting.help)->type_name(std::string(setting.type));
    if (!setting.is(Setting::no_variable)) option->envname(variable_of(setting));
  }
}

void apply_flags_and_variables(const CLI::App& app, Settings& settings, Places& places) {
  const std::vector<CLI::Option*>& typed = app.parse_order();
  for (const Setting& setting : all_settings()) {
    const CLI::Option* option = app.get_option_no_throw(flag_of(setting));
    if (option == nullptr || option->empty()) continue;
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
  Settings settings{.listen = Address::parse("127.0.0.1")};
  settings.witness = argc > 1 && lower_case(trim(argv[1])) == "witness";
  CLI::App app(settings.witness
                   ? "Baton's witness: settles which broker of a group is primary."
                   : "Baton's broker: keeps named locks and their queues. See also: batond witness --help",
               settings.witness ? "batond witness" : "batond");
  app.option_defaults()->ignore_case();
  app.footer(examples);
  keep_help_as_written(app);
  app.set_version_flag("--version", "batond " BATON_VERSION);
  add_flags(app, settings);
  try {
    settings.witness ? app.parse(argc - 1, argv + 1) : app.parse(argc, argv);
    const Places places = gather(app, settings);
    if (app.count("--check-config") == 0) return settings;
    check_exposure(settings, places);
    fmt::print("The settings are valid, {}\n",
               settings.config.empty() ? "with no config file" : "with " + escaped(settings.config.native()));
    return 0;
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    fmt::print(stderr, "batond: {}. See batond --help\n", without_secrets(escaped(error.what())));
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
  require(settings.key || reread.keys.empty(),
          places["keys"] + ": the broker started without a key of its own: set key, and restart it");
  reread.log_level = settings.overridden_by.contains("log_level") ? settings.log.level : fresh.log.level;

  std::map<std::string, std::string> at_start = settings.in_file;
  for (const Setting& setting : all_settings()) {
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

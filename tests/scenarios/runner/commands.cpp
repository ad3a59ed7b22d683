#include "tests/scenarios/runner/commands.h"

#include <fmt/format.h>

#include "common/base/text.h"

namespace baton::scenario {
namespace {

std::string usage_of(const std::string& name, const auto& command) {
  return std::string(trim(name + " " + command.arguments));
}

// Adds the command's usage to the news of any word that it could not use.
void run_with_usage(const std::string& name, const auto& command, Arguments& arguments, auto&... context) {
  try {
    command.run(context..., arguments);
    arguments.require_all_taken();
  } catch (const StoryError& error) {
    throw StoryError(fmt::format("{}\nusage: {}", error.what(), usage_of(name, command)));
  }
}

std::string reference_section(std::string_view title, const std::string& prefix, const auto& commands) {
  std::string text = fmt::format("\n{}:\n", title);
  for (const auto& [name, command] : commands)
    text += fmt::format("  {}\n      {}\n", usage_of(prefix + name, command), command.purpose);
  return text;
}

}  // namespace

const WorldCommands& world_commands() {
  static const WorldCommands all = [] {
    WorldCommands commands = setup_commands();
    commands.merge(fault_commands());
    commands.merge(observation_commands());
    return commands;
  }();
  return all;
}

void perform(Scene& scene, const std::string& line) {
  if (trim(line).empty()) return;  // A variant may leave a command out.
  Arguments arguments(line);
  const std::string first = arguments.word("a command");
  if (scene.is_client(first)) {
    const std::string verb = arguments.word("what the client does");
    const auto& command = look_up(client_commands(), "command of a client", verb);
    run_with_usage("CLIENT " + verb, command, arguments, scene, scene.client(first));
  } else if (world_commands().contains(first)) {
    run_with_usage(first, world_commands().at(first), arguments, scene);
  } else {
    Lines known = scene.client_names();
    for (const std::string& name : keys_of(world_commands())) known.push_back(name);
    throw unknown_word("client or command", first, known);
  }
}

std::string command_reference() {
  return reference_section("Setting up, and passing time", "", setup_commands()) +
         reference_section("What clients do", "CLIENT ", client_commands()) +
         reference_section("Faults", "", fault_commands()) +
         reference_section("Observations", "", observation_commands());
}

}  // namespace baton::scenario

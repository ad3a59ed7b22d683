// Every command that a story may use. To add one, write its function and put it in the table below it.
#pragma once

#include "tests/scenarios/runner/scene.h"

namespace baton::scenario {

template <class Function>
struct Command {
  std::string arguments;
  std::string purpose;
  Function* run = nullptr;
};

using WorldCommands = std::map<std::string, Command<void(Scene&, Arguments&)>>;
using ClientCommands = std::map<std::string, Command<void(Scene&, FakeClient&, Arguments&)>>;

// Commands that follow a client's name.
const ClientCommands& client_commands();

// Commands that begin a line. They are those of the three tables below.
const WorldCommands& world_commands();
WorldCommands setup_commands();
WorldCommands fault_commands();
WorldCommands observation_commands();

// Carries out one line of a story.
void perform(Scene& scene, const std::string& line);

// Lists every command, for --help.
std::string command_reference();

// Says how a call has ended.
std::string outcome_text(const Call& call);

// The token of the hold that has this label.
wire::Token token_of(Scene& scene, const std::string& label);

}  // namespace baton::scenario

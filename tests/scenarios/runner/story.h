// Runs every variant of a story. Each function throws a StoryError at the first thing that is wrong.
#pragma once

#include "tests/scenarios/runner/script.h"

namespace baton::scenario {

// Requires each command to print what the story expects of it.
void check_story(const std::string& text);

// Returns the story, with what each command printed as its expected output.
std::string rewritten_story(const std::string& text);

}  // namespace baton::scenario

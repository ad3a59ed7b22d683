#include "tests/scenarios/runner/story.h"

#include <fmt/format.h>

#include "common/base/text.h"
#include "tests/scenarios/runner/commands.h"

namespace baton::scenario {
namespace {

StoryError error_at(const Step& step, const Variant& variant, std::string_view problem) {
  std::string message = fmt::format("{}\n{}", printable(step.command), problem);
  for (const auto& [name, value] : variant) message += fmt::format("\nwith ${} as {}", name, quoted(value));
  return StoryError(message, step.line);
}

struct StepResult {
  Lines printed;
  Lines expected;  // With the variant's values.
};

StepResult run_step(Scene& scene, const Step& step, const Variant& variant) try {
  perform(scene, substituted(step.command, variant));
  StepResult result{.printed = scene.take_output()};
  for (const std::string& line : step.expected) result.expected.push_back(substituted(line, variant));
  return result;
} catch (const std::exception& error) {
  throw error_at(step, variant, error.what());
}

std::string as_output(const Lines& lines) {
  return lines.empty() ? " nothing" : fmt::format("\n-> {}", fmt::join(lines, "\n-> "));
}

}  // namespace

void check_story(const std::string& text) {
  const Script script = parse_script(text);
  for (const Variant& variant : script.variants) {
    Scene scene;
    for (const Step& step : script.steps) {
      const auto [printed, expected] = run_step(scene, step, variant);
      if (printed != expected)
        throw error_at(step, variant,
                       "should print" + as_output(expected) + "\nbut printed" + as_output(printed));
    }
  }
}

std::string rewritten_story(const std::string& text) {
  Script script = parse_script(text);
  std::vector<Scene> scenes(script.variants.size());
  for (Step& step : script.steps) {
    std::vector<StepResult> results;
    results.reserve(scenes.size());
    for (std::size_t index = 0; index < scenes.size(); ++index)
      results.push_back(run_step(scenes[index], step, script.variants[index]));
    const auto is_as_expected = [](const StepResult& result) { return result.printed == result.expected; };
    if (std::all_of(results.begin(), results.end(), is_as_expected)) continue;  // This keeps its variables.
    step.expected = results.front().printed;
    for (std::size_t index = 1; index < results.size(); ++index) {
      if (results[index].printed == step.expected) continue;
      throw error_at(step, script.variants[index],
                     "prints different things in different variants, so write its output with a variable.\n"
                     "The first variant printed" +
                         as_output(step.expected) + "\nbut this one printed" +
                         as_output(results[index].printed));
    }
  }
  return script_text(script);
}

}  // namespace baton::scenario

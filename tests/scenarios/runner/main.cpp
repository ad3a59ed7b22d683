#include <fmt/core.h>
#include <sysexits.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/scenarios/runner/commands.h"
#include "tests/scenarios/runner/story.h"

namespace baton::scenario {
namespace {

constexpr std::string_view introduction = R"(Usage: baton-scenarios [--rewrite] FILE|FOLDER...

Runs stories on the real cores, with an imaginary network, disk and clock. In a folder, each .txt file is a story.
--rewrite replaces their expected output with what they print. Read the difference before you commit it.

Each line of a story is one of these:
  COMMAND
      If it is a client's call, the story waits for it and prints its outcome.
  LABEL = COMMAND
      Names a call, which goes on while the story does. Once granted, the label stands for the hold.
  -> TEXT
      A line that the command above must print.
  vary NAME, NAME: VALUE, VALUE | VALUE, VALUE
      Runs the whole story for each row, with its values in place of $NAME. With several, every combination runs.
      Rows may instead follow on lines of their own, each after a bar. An empty command does nothing.
  # COMMENT

A BROKER is a name, or 'primary' or 'standby' for the one that has that role, as soon as one does.
)";

std::vector<std::filesystem::path> stories_in(const Lines& paths) {
  std::vector<std::filesystem::path> files;
  for (const std::string& path : paths) {
    const std::size_t before = files.size();
    if (std::filesystem::is_regular_file(path)) {
      files.emplace_back(path);
    } else if (std::filesystem::is_directory(path)) {
      for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
        const std::filesystem::path& file = entry.path();
        if (file.extension() == ".txt" && file.filename() != "CMakeLists.txt") files.push_back(file);
      }
    }
    if (files.size() == before)
      throw std::runtime_error(path + " is no story, and no folder of stories. See --help");
  }
  std::sort(files.begin(), files.end());
  return files;
}

void run_file(const std::filesystem::path& path, bool rewrite) {
  std::ifstream input(path);
  if (!input) throw StoryError("it cannot be read");
  std::ostringstream text;
  text << input.rdbuf();
  if (!rewrite) return check_story(text.str());
  const std::string rewritten = rewritten_story(text.str());
  if (rewritten == text.str()) return;
  if (!(std::ofstream(path) << rewritten << std::flush)) throw StoryError("it cannot be written");
  fmt::print("rewrote {}\n", path.string());
}

int run_files(Lines arguments) {
  if (arguments.empty() || arguments.front() == "--help" || arguments.front() == "-h") {
    fmt::print("{}{}", introduction, command_reference());
    return arguments.empty() ? EX_USAGE : 0;
  }
  const bool rewrite = std::erase(arguments, "--rewrite") != 0;
  const auto files = stories_in(arguments);
  if (files.empty()) throw std::runtime_error("name the stories to rewrite");
  std::size_t failures = 0;
  for (const auto& path : files) {
    try {
      run_file(path, rewrite);
    } catch (const StoryError& error) {
      ++failures;
      fmt::print("{}:{}: {}\n\n", path.string(), std::max<std::size_t>(error.line(), 1), error.what());
    }
  }
  fmt::print("{} of {} stories passed\n", files.size() - failures, files.size());
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace baton::scenario

int main(int argc, char** argv) try {
  return baton::scenario::run_files({argv + 1, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "baton-scenarios: {}\n", error.what());
  return EX_USAGE;
}

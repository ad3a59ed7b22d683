#include <deque>
#include <regex>
#include <sstream>

#include "common/base/text.h"
#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_in(const std::string& folder, const std::string& extension) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(fs::path(BATON_SOURCE_DIR) / folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  return files;
}

std::string unindented(const fs::path& file) {
  std::istringstream lines(read_file(file));
  std::string text = "\n";
  for (std::string line; std::getline(lines, line);) text.append(trim(line)).append("\n");
  return text;
}

// The paragraphs of a page's blocks in one language. Between two paragraphs, an excerpt may skip lines.
std::vector<std::string> snippets_in(const fs::path& page, const std::string& language) {
  std::istringstream lines(unindented(page));
  std::vector<std::string> snippets;
  bool in_code = false;
  for (std::string line; std::getline(lines, line);) {
    const bool fence = line.starts_with("```");
    if (fence) in_code = line == "```" + language || (language == "cpp" && line == "```c++");
    if (!in_code) continue;
    if (fence || line.empty()) {
      snippets.emplace_back("\n");
    } else {
      snippets.back() += line + "\n";
    }
  }
  return snippets;
}

TEST_CASE("the examples run and leave nothing held", "[client]") {
  const auto [name, last_words] = GENERATE(table<std::string, std::string>({
      {"take_turns", "rebuilding the index\n"},
      {"jobs", "sent, and rebuilding\n"},
      {"long_job", "backup done\n"},
      {"many_locks", "100 of 100 granted\n"},
      {"share_and_combine", "from account/1 to account/2\n"},
  }));
  Broker broker;
  const Outcome outcome = run({program("example_" + name), broker.address()});
  CHECK(outcome.code == 0);
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out, Catch::Matchers::EndsWith(last_words));
  CHECK(eventually([&] { return broker.status().holds == 0; }, 2s));
}

TEST_CASE("the C++ in the README and the docs is taken from the examples") {
  std::string examples;
  for (const fs::path& file : files_in("client/examples", ".cpp")) examples += unindented(file);
  int snippets = 0;
  for (const char* folder : {".", "docs"}) {
    for (const fs::path& page : files_in(folder, ".md")) {
      for (const std::string& snippet : snippets_in(page, "cpp")) {
        CAPTURE(page, snippet);
        CHECK(examples.find(snippet) != std::string::npos);
        ++snippets;
      }
    }
  }
  CHECK(snippets > 0);
}

TEST_CASE("the shell in the recipes is taken from the examples") {
  std::string examples;
  for (const fs::path& file : files_in("client/examples", ".sh")) examples += unindented(file);
  const std::vector<std::string> snippets = snippets_in(BATON_SOURCE_DIR "/docs/recipes.md", "sh");
  CHECK(!snippets.empty());
  for (const std::string& snippet : snippets) CHECK_THAT(examples, Contains(snippet));
}

TEST_CASE("the tutorial prints what it says") {
  const std::string page = BATON_SOURCE_DIR "/docs/tutorial.md";
  const auto blocks_in = [&page](const std::string& language) {
    std::string text;
    for (const std::string& snippet : snippets_in(page, language)) text += snippet.substr(1);
    return text;
  };
  std::string script = "set -e; PATH=$0:$PATH\n" + blocks_in("sh");
  std::deque<PortBlock> ports;
  for (const char* port : {":7500", ":7511", ":7521", ":7531"})
    script = std::regex_replace(script, std::regex(port), ":" + std::to_string(ports.emplace_back().port()));

  const TempDir folder;
  const Outcome outcome =
      run({"bash", "-c", script, fs::path(program("baton")).parent_path()}, {.directory = folder.path()});
  CAPTURE(outcome.err);
  CHECK(outcome.code == 0);
  CHECK(outcome.out == blocks_in("text"));
}

}  // namespace
}  // namespace baton::test

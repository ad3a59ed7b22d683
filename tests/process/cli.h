// For tests of the `baton` program.
#pragma once

#include <string>
#include <vector>

#include "tests/support/broker.h"
#include "tests/support/catch.h"

namespace baton::test {

using Words = std::vector<std::string>;

// A broker, and a folder in which `baton` runs against it.
struct Cli {
  // Shell text finds the program as "$baton".
  [[nodiscard]] ProcessOptions options() const {
    return {.env = {{"BATON_BROKER", broker.address()}, {"baton", program("baton")}},
            .directory = folder.path()};
  }

  // Its stdin stays open, so that a command can `read` until the test lets it go on.
  [[nodiscard]] Process start(Words words) const {
    ProcessOptions with_input = options();
    with_input.keep_input_open = true;
    words.insert(words.begin(), program("baton"));
    return Process(words, with_input);
  }

  [[nodiscard]] Outcome baton(Words words) const {
    words.insert(words.begin(), program("baton"));
    return run(words, options());
  }

  [[nodiscard]] Outcome shell(const std::string& text) const { return run({"sh", "-c", text}, options()); }

  [[nodiscard]] bool is_free(const std::string& name) const {
    const LockInfo lock = broker.inspect(name);
    return lock.holders.empty() && lock.waiters.empty();
  }

  Broker broker;
  TempDir folder;
};

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

inline bool is_running(pid_t pid) {
  const std::string stat = read_file("/proc/" + std::to_string(pid) + "/stat");
  return !stat.empty() && !contains(stat, ") Z ");
}

inline void await_output(const Process& process, const std::string& part) {
  await("the output " + part, [&] { return contains(process.out(), part); });
}

inline void await_message(const Process& process, const std::string& part) {
  await("the message " + part, [&] { return contains(process.err(), part); });
}

}  // namespace baton::test

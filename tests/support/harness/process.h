#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/harness/eventually.h"
#include "tests/support/harness/fd.h"

namespace baton::test {

using Environment = std::map<std::string, std::string>;

struct ProcessOptions {
  Environment env = {};  // Added to this process's own, less its BATON_* variables.
  std::filesystem::path directory = {};
  std::string input = {};        // Its stdin. At most a pipe's capacity, 64 KiB.
  bool keep_input_open = false;  // For write_input().
};

// A child in a session of its own, with default signal handling and its output captured. Its process
// group is killed when this object is destroyed. It is also killed when the thread that started it ends,
// so a crashed test leaves nothing running.
class Process {
 public:
  // argv[0] is looked up in PATH. One that cannot be started exits with 127.
  explicit Process(std::vector<std::string> argv, const ProcessOptions& options = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }

  // The exit code, or 128 + the signal that ended it. Empty while it runs.
  [[nodiscard]] std::optional<int> exit_code() const;
  [[nodiscard]] bool running() const { return !exit_code(); }

  // Returns exit_code(), and throws if it is still running after `limit`.
  int wait(std::chrono::milliseconds limit = patience);

  void signal(int number);
  void pause();  // Returns once it has stopped.
  void resume();
  int end_with(int number);  // Signals it, paused or not, and waits for the exit code.

  void write_input(std::string_view text);
  void close_input() { input_ = Fd(); }

  // All that it has written so far.
  [[nodiscard]] std::string out() const;
  [[nodiscard]] std::string err() const;

 private:
  std::string name_;
  Fd input_;
  Fd input_reader_;  // Kept open, so that writing to a dead child raises no SIGPIPE.
  Fd out_;
  Fd err_;
  pid_t pid_ = -1;
};

struct Outcome {
  int code = 0;
  std::string out;
  std::string err;
};

// Runs a program to its end.
Outcome run(std::vector<std::string> argv, const ProcessOptions& options = {});

}  // namespace baton::test

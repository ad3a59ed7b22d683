#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

#include "tests/support/harness/process.h"

namespace baton::test {

struct WorkerOptions {
  std::chrono::milliseconds session_timeout = std::chrono::seconds(5);
  bool release_on_disconnect = false;
  Environment env = {};
};

// A client in another process. worker_main.cpp lists its commands.
class Worker {
 public:
  explicit Worker(const std::string& address, const WorkerOptions& options = {});

  void tell(const std::string& command) { process_.write_input(command + "\n"); }

  // Waits for the next answer.
  std::string answer(std::chrono::milliseconds limit = patience);
  [[nodiscard]] bool has_answer() const;

  std::string ask(const std::string& command);
  std::uint64_t acquire(const std::string& name);  // Returns the token.

  void kill();
  void pause() { process_.pause(); }
  void resume() { process_.resume(); }
  [[nodiscard]] pid_t pid() const { return process_.pid(); }

 private:
  Process process_;
  std::size_t consumed_ = 0;
};

}  // namespace baton::test

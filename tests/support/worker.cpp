#include "tests/support/worker.h"

#include <csignal>
#include <stdexcept>

#include "tests/support/programs.h"

namespace baton::test {

Worker::Worker(const std::string& address, const WorkerOptions& options)
    : process_({program("baton_test_worker"), address, std::to_string(options.session_timeout.count()),
                options.release_on_disconnect ? "1" : "0"},
               {.env = options.env, .keep_input_open = true}) {}

bool Worker::has_answer() const { return process_.out().find('\n', consumed_) != std::string::npos; }

std::string Worker::answer(std::chrono::milliseconds limit) {
  if (!eventually([&] { return has_answer() || !process_.running(); }, limit) || !has_answer()) {
    throw std::runtime_error("the worker did not answer. It wrote:\n" + process_.out() + process_.err());
  }
  const std::string unread = process_.out().substr(consumed_);
  std::string line = unread.substr(0, unread.find('\n'));
  consumed_ += line.size() + 1;
  return line;
}

std::string Worker::ask(const std::string& command) {
  tell(command);
  return answer();
}

std::uint64_t Worker::acquire(const std::string& name) {
  const std::string token = ask("acquire " + name);
  if (token.starts_with("error")) throw std::runtime_error("the worker got an " + token);
  return std::stoull(token);
}

void Worker::kill() {
  process_.signal(SIGKILL);
  process_.wait();
}

}  // namespace baton::test

#include "tests/support/daemon.h"

#include <csignal>
#include <iostream>
#include <stdexcept>
#include <utility>

#include "tests/support/catch.h"

namespace baton::test {

Daemon::Daemon(Habits habits)
    : habits_(std::move(habits)),
      address_(habits_.ipc ? "ipc://" + (folder_ / "socket").string() : ports_.address()) {}

Daemon::~Daemon() {
  if (process_) {
    try {
      const int daemon_exit_code = stop();
      CHECK(daemon_exit_code == habits_.clean_exit_code);
    } catch (const std::exception& error) {
      FAIL_CHECK(error.what());
    }
  }
  // ctest shows this only for a test that fails.
  std::cout << "--- log of " << habits_.name << " at " << address_ << "\n" << log();
}

void Daemon::start() {
  if (process_) throw std::logic_error(habits_.name + " is already running");
  const Process& started = process_.emplace(command(), ProcessOptions{.env = env});
  const auto is_ready = [&] { return started.err().find(habits_.logs_when_ready) != std::string::npos; };
  if (!eventually([&] { return !started.running() || is_ready(); }) || !started.running()) {
    throw std::runtime_error(habits_.name + " did not start:\n" + log());
  }
}

void Daemon::kill() {
  if (end_with(SIGKILL) != 128 + SIGKILL) throw std::runtime_error(habits_.name + " had already ended");
}

int Daemon::stop() { return end_with(SIGTERM); }

void Daemon::freeze() {
  process().pause();
  frozen_ = true;
}

void Daemon::thaw() {
  process().resume();
  frozen_ = false;
}

void Daemon::wipe() {
  if (process_) throw std::logic_error(habits_.name + " is still running");
  std::filesystem::remove_all(data());
}

std::string Daemon::log() const { return earlier_logs_ + (process_ ? process_->err() : ""); }

int Daemon::times_logged(const std::string& text) const {
  const std::string all = log();
  int count = 0;
  for (auto at = all.find(text); at != std::string::npos; at = all.find(text, at + 1)) ++count;
  return count;
}

void Daemon::await_log(const std::string& text) const {
  await(address_ + " to log: " + text, [&] { return times_logged(text) > 0; });
}

Process& Daemon::process() {
  if (!process_) throw std::logic_error(habits_.name + " is not running");
  return *process_;
}

int Daemon::end_with(int signal) {
  frozen_ = false;
  const int code = process().end_with(signal);
  earlier_logs_ = log();
  process_.reset();
  return code;
}

}  // namespace baton::test

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/harness/files.h"
#include "tests/support/harness/ports.h"
#include "tests/support/harness/process.h"

namespace baton::test {

// A real server, whose ports, data folder and log last across restarts. The test fails if it crashes, or
// does not stop cleanly at the end: that is how a sanitizer's report in it is noticed.
class Daemon {
 public:
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  virtual ~Daemon();

  void start();  // Returns once it listens.
  void kill();   // SIGKILL, and waits.
  int stop();    // SIGTERM, and waits for the exit code.
  void freeze();
  void thaw();
  void wipe();  // Removes the data folder, while it is not running.

  [[nodiscard]] bool is_awake() const { return process_ && !frozen_; }
  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] std::uint16_t port(int index = 0) const { return ports_.port(index); }
  [[nodiscard]] std::filesystem::path data() const { return folder_ / "data"; }
  [[nodiscard]] virtual std::vector<std::string> command() const = 0;

  [[nodiscard]] std::string log() const;  // Of every run so far.
  [[nodiscard]] int times_logged(const std::string& text) const;
  void await_log(const std::string& text) const;

  Environment env;  // A change counts from the next start.

 protected:
  struct Habits {
    std::string name = "batond";
    std::string logs_when_ready = "listening on";
    int clean_exit_code = 0;
    bool ipc = false;
  };

  explicit Daemon(Habits habits);
  Process& process();

 private:
  int end_with(int signal);

  Habits habits_;
  PortBlock ports_;
  TempDir folder_;
  std::string address_;
  std::optional<Process> process_;
  bool frozen_ = false;
  std::string earlier_logs_;
};

}  // namespace baton::test

#pragma once

#include <baton/baton.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/harness/eventually.h"
#include "tests/support/harness/files.h"
#include "tests/support/harness/ports.h"
#include "tests/support/harness/process.h"
#include "tests/support/programs.h"

namespace baton::test {

struct BrokerOptions {
  std::vector<std::string> args = {};  // After --listen and --data.
  Environment env = {};
  std::string listen = {};  // Empty means a free port on 127.0.0.1.
  bool start = true;
};

// A real batond, whose port and data folder last across restarts. The test fails if it crashes, or
// does not stop cleanly at the end: that is how a sanitizer's report in the broker is noticed.
class Broker {
 public:
  explicit Broker(BrokerOptions options = {});
  Broker(const Broker&) = delete;
  Broker& operator=(const Broker&) = delete;
  ~Broker();

  void start();    // Returns once it answers as primary.
  void kill();     // SIGKILL, and waits.
  int stop();      // SIGTERM, and waits for the exit code.
  void restart();  // kill(), then start().
  void pause() { process().pause(); }
  void resume() { process().resume(); }
  void listen_at(const std::string& address) { options_.listen = address; }  // From the next start.

  [[nodiscard]] const std::string& address() const { return options_.listen; }
  [[nodiscard]] std::uint16_t port() const { return ports_.port(); }
  [[nodiscard]] std::filesystem::path data() const { return folder_ / "data"; }
  [[nodiscard]] std::vector<std::string> command() const;
  [[nodiscard]] std::string log() const;  // Of every run so far.
  [[nodiscard]] Process& process();

  // A new client of this broker, whatever `options.brokers` says.
  [[nodiscard]] Client client(ClientOptions options = {}) const;

  // The broker's own view, asked through a client that takes no locks.
  [[nodiscard]] BrokerStatus status() const;
  [[nodiscard]] LockInfo inspect(const std::string& name) const;

  // Return once `name` has exactly this many, and throw if it never does.
  void await_holders(const std::string& name, std::size_t count) const;
  void await_waiters(const std::string& name, std::size_t count) const;

 private:
  int end_with(int signal);

  BrokerOptions options_;
  PortBlock ports_;
  TempDir folder_;
  std::optional<Process> process_;
  mutable std::optional<Client> observer_;
  std::string earlier_logs_;
};

}  // namespace baton::test

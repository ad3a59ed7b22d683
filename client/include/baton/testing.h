// For testing programs that use Baton.
#pragma once

#include <baton/error.h>
#include <baton/export.h>

#include <memory>
#include <string>
#include <vector>

namespace baton {

struct TestBrokerOptions {
  // A path, or a name to look for in PATH.
  std::string program = "batond";

  // Further flags, such as {"--max-ttl", "1m"}. It has --listen, --data and --http already.
  std::vector<std::string> arguments = {};
};

// A real broker for one test: on a free loopback port, with a temporary data folder and no HTTP, and deaf to
// BATON_* variables. Any number may run at once. It dies with this process, however that ends.
class BATON_API TestBroker {
 public:
  // Returns once it takes connections. Throws ErrorCode::unavailable, with what it printed, if it exits or
  // has not done so after 30 seconds.
  explicit TestBroker(const TestBrokerOptions& options = {});
  TestBroker(const TestBroker&) = delete;
  TestBroker& operator=(const TestBroker&) = delete;

  // Kills it and removes its folder. In a forked child it does neither.
  ~TestBroker();

  // "127.0.0.1:port".
  [[nodiscard]] const std::string& address() const noexcept { return address_; }

  // For staging an outage with SIGSTOP or SIGKILL.
  [[nodiscard]] int pid() const noexcept { return pid_; }

 private:
  struct BATON_HIDDEN Parts;

  std::unique_ptr<Parts> parts_;
  std::string address_;
  int pid_ = 0;
};

}  // namespace baton

#pragma once

#include <baton/baton.h>

#include <functional>

#include "common/base/time.h"
#include "tests/support/harness/eventually.h"
#include "tests/support/harness/files.h"
#include "tests/support/harness/ports.h"
#include "tests/support/harness/process.h"

namespace baton::bench {

inline constexpr double stall_limit = 50;  // ms
inline constexpr double slowdown_limit = 1.5;

// A batond with default settings.
class LoneBroker {
 public:
  LoneBroker();  // Returns once it serves.

  [[nodiscard]] std::string address() const { return ports_.address(); }
  [[nodiscard]] pid_t pid() const { return process_->pid(); }
  [[nodiscard]] Client client() const { return Client({.brokers = {address()}}); }

 private:
  test::TempDir data_;
  test::PortBlock ports_;
  std::unique_ptr<test::Process> process_;
};

double resident_bytes(pid_t process);

// The longest acquire and release, in ms, of another client that does nothing else while `strain` runs.
double longest_stall(Client bystander, const std::function<void()>& strain);

// How many times as long a call of `large` takes as one of `small`. They take turns, for `span` each.
double slowdown(Duration span, const std::function<void()>& small, const std::function<void()>& large);

// But for a bystander's hold.
void await_nothing_held(Client& client);

void require(bool promise, const char* otherwise);

}  // namespace baton::bench

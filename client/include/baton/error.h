#pragma once

#include <baton/export.h>

#include <stdexcept>
#include <string>

namespace baton {

enum class ErrorCode {
  invalid_argument = 1,  // A bad name, duration, address or handle.
  unavailable = 2,       // No broker could answer, or grant, in the time allowed.
  busy = 3,              // Another holds the lock, and the call was not to wait, or the queue is full.
  timeout = 4,           // Another still had the lock when the timeout ended.
  cancelled = 5,         // The call's stop token was stopped.
  lost = 6,              // The hold had already ended, or the handle holds nothing.
  closed = 7,            // The Client was destroyed.
  limit_exceeded = 8,    // The broker refused to go past one of its limits.
  storage = 9,           // The call needs the broker's disk, which is failing.
  protocol = 10,         // The client and the broker do not understand each other.
  deadlock = 11,         // The wait would never end, and was chosen to break the cycle that what() names.
  no_majority = 12,      // In majority mode, too few brokers answered.
  not_permitted = 13,    // The broker does not know the key, or the key may not do that.
  superseded = 14,       // A newer wait with `supersede` or `preempt` has ended this one.
  already_done = 15,     // The job that was to run once has already succeeded.
  revoked = 16,          // An operator ended the wait.
};

// Every failure of the library. what() names the cause, and is safe to print on a terminal.
class BATON_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace baton

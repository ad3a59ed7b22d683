#pragma once

#include <memory>

#include "common/base/time.h"
#include "common/system/posix.h"

namespace baton::detail {

// What the timer thread sleeps on: its bell, a deadline, and the links when no caller reads them.
// Other threads change the last two without waking it.
class TimerAlarm {
 public:
  TimerAlarm(std::shared_ptr<Doorbell> bell, int links_fd);

  void wait() const;
  void ring() const { bell_->ring(); }

  // Only ever moves the deadline earlier, so a busy client seldom makes the system call.
  void wake_by(Time deadline);
  void forget_deadline_if_past(Time now);

  void watch_links(bool watch);

 private:
  std::shared_ptr<Doorbell> bell_;
  FileDescriptor epoll_;
  FileDescriptor timer_;
  int links_fd_;
  Time deadline_ = never;
  bool watching_ = true;
};

}  // namespace baton::detail

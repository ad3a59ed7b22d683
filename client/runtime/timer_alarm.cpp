#include "client/runtime/timer_alarm.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>

#include <array>

namespace baton::detail {

TimerAlarm::TimerAlarm(std::shared_ptr<Doorbell> bell, int links_fd)
    : bell_(std::move(bell)),
      epoll_(epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll"),
      timer_(timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC), "cannot create a timer"),
      links_fd_(links_fd) {
  // The bell and the timer are edge-triggered, so nobody has to read them.
  for (const int fd : {bell_->fd(), timer_.get(), links_fd}) {
    epoll_event event{.events = fd == links_fd ? EPOLLIN : EPOLLIN | EPOLLET};
    epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, fd, &event);
  }
}

void TimerAlarm::wait() const {
  std::array<epoll_event, 3> events{};
  epoll_wait(epoll_.get(), events.data(), events.size(), -1);
}

void TimerAlarm::wake_by(Time deadline) {
  if (deadline >= deadline_) return;
  deadline_ = deadline;
  const auto micros = deadline.time_since_epoch().count();
  const itimerspec when{.it_value = {micros / 1'000'000, micros % 1'000'000 * 1000}};
  timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &when, nullptr);
}

void TimerAlarm::forget_deadline_if_past(Time now) {
  if (deadline_ <= now) deadline_ = never;
}

void TimerAlarm::watch_links(bool watch) {
  if (std::exchange(watching_, watch) == watch) return;
  epoll_event event{.events = watch ? EPOLLIN : 0U};
  epoll_ctl(epoll_.get(), EPOLL_CTL_MOD, links_fd_, &event);
}

}  // namespace baton::detail

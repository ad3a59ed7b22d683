#pragma once

#include <memory>

#include "client/runtime/connection.h"

namespace baton::detail {

// The epoll on which a thread outside the library sleeps, such as one of Python's.
using Borrower = std::shared_ptr<const FileDescriptor>;

// Makes news on the links wake a borrower, which spares it the wake-ups of two other threads. The library
// cannot tell whether a borrower is still listening, so a loan soon runs out unless it is renewed.
class LinkLoan {
 public:
  explicit LinkLoan(int links_fd) : links_fd_(links_fd) {}

  void lend(const Borrower& to, Time now) {
    if (to != borrower_) {
      end();
      borrower_ = to;
      Poller{to->get()}.control(EPOLL_CTL_ADD, links_fd_);
    }
    until_ = now + term;
  }

  void end() {
    if (borrower_) Poller{borrower_->get()}.control(EPOLL_CTL_DEL, links_fd_);
    borrower_.reset();
    until_ = never;
  }

  [[nodiscard]] bool is_with(const Borrower& borrower) const { return borrower_ == borrower; }
  [[nodiscard]] bool is_out() const { return borrower_ != nullptr; }
  [[nodiscard]] Time until() const { return until_; }

 private:
  static constexpr Duration term = std::chrono::milliseconds(10);

  int links_fd_;
  Borrower borrower_;
  Time until_ = never;
};

}  // namespace baton::detail

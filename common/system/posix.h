// Owners for the few raw system resources that the shells use.
#pragma once

#include <csignal>
#include <string_view>
#include <utility>

namespace baton {

class FileDescriptor {
 public:
  FileDescriptor() = default;
  // Takes a system call's result. Throws std::system_error, which starts with `what`, if it failed.
  FileDescriptor(int result, std::string_view what);
  FileDescriptor(FileDescriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~FileDescriptor();

  [[nodiscard]] int get() const { return fd_; }

 private:
  int fd_ = -1;
};

// Wakes a thread that polls fd().
class Doorbell {
 public:
  Doorbell();

  [[nodiscard]] int fd() const { return fd_.get(); }
  void ring() const;
  void clear() const;

 private:
  FileDescriptor fd_;
};

// Threads started in this scope never receive the program's signals.
class SignalsBlocked {
 public:
  SignalsBlocked();
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked();

 private:
  sigset_t previous_{};
};

}  // namespace baton

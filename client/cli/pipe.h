#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "common/system/posix.h"

namespace baton::cli {

// Returns the result of a system call, or throws std::system_error if the call failed.
inline int checked(int result, const char* failure) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), failure);
  return result;
}

// Both ends are non-blocking, and close on exec.
struct Pipe {
  static Pipe open() {
    std::array<int, 2> ends{};
    const char* failure = "cannot create a pipe";
    checked(pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK), failure);
    return {FileDescriptor(ends[0], failure), FileDescriptor(ends[1], failure)};
  }

  // A small struct passes through a pipe whole or not at all.
  template <class Message>
  bool send(const Message& message) const {
    return write(writer.get(), &message, sizeof message) == sizeof message;
  }

  template <class Message>
  bool receive(Message& message) const {
    return read(reader.get(), &message, sizeof message) == sizeof message;
  }

  FileDescriptor reader;
  FileDescriptor writer;
};

}  // namespace baton::cli

#include "common/system/posix.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include <string>
#include <system_error>

namespace baton {

FileDescriptor::FileDescriptor(int result, std::string_view what) : fd_(result) {
  if (result >= 0) return;
  const int error = errno;
  throw std::system_error(error, std::generic_category(), std::string(what));
}

FileDescriptor::~FileDescriptor() {
  if (fd_ >= 0) close(fd_);
}

Doorbell::Doorbell() : fd_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot create an eventfd") {}

void Doorbell::ring() const { eventfd_write(fd(), 1); }

void Doorbell::clear() const {
  eventfd_t rings = 0;
  eventfd_read(fd(), &rings);
}

SignalsBlocked::SignalsBlocked() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous_);
}

SignalsBlocked::~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

}  // namespace baton

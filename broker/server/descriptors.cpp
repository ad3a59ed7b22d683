#include "broker/server/descriptors.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>

#include "broker/server/log.h"

namespace baton::broker {
namespace {

std::atomic<int> guarded_listener = -1;
std::atomic<rlim_t> first_kept_descriptor = RLIM_INFINITY;

}  // namespace

std::size_t make_room_for_sessions() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  first_kept_descriptor = files.rlim_cur - std::min<rlim_t>(64, files.rlim_cur / 8);
  return files.rlim_cur - std::min<rlim_t>(192, files.rlim_cur / 2);
}

void keep_descriptors_from(int listener) { guarded_listener = listener; }

}  // namespace baton::broker

// libzmq has no limit on connections. Out of descriptors it spins on TCP, and aborts on a Unix socket. Its
// monitor reports a connection only afterwards, by when a burst has taken the rest, and it cannot be given
// one that we have accepted. So this stands in for the C library's call. A new descriptor is always the
// lowest that is free.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" int accept4(int listener, sockaddr* address, socklen_t* size, int flags) {
  using namespace baton::broker;
  const auto connection = static_cast<int>(syscall(SYS_accept4, listener, address, size, flags));
  if (connection < 0 && errno == EMFILE) errno = ENFILE;  // libzmq survives that one.
  if (connection < 0 || listener != guarded_listener ||
      static_cast<rlim_t>(connection) < first_kept_descriptor)
    return connection;
  close(connection);
  log(Severity::warning, "closed a new connection: raise the limit on open files (ulimit -Hn)",
      Cause::client);
  errno = ECONNABORTED;
  return -1;
}

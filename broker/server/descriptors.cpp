#include "broker/server/descriptors.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <map>
#include <mutex>
#include <utility>

#include "broker/server/log.h"

namespace baton::broker {
namespace {

std::atomic<int> guarded_listener = -1;
std::atomic<rlim_t> first_kept_descriptor = RLIM_INFINITY;

std::mutex accepted_mutex;
std::map<std::uint16_t, std::vector<AcceptedConnections::Accepted>> accepted_by_port;

void note_accepted(int connection) {
  sockaddr_in6 local{};  // The port is in the same place for both versions of IP.
  socklen_t size = sizeof local;
  if (getsockname(connection, reinterpret_cast<sockaddr*>(&local), &size) != 0 ||
      local.sin6_family == AF_UNIX)
    return;
  const std::scoped_lock lock(accepted_mutex);
  const auto found = accepted_by_port.find(ntohs(local.sin6_port));
  if (found != accepted_by_port.end()) found->second.push_back({connection, cookie_of(connection)});
}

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

std::uint64_t cookie_of(int descriptor) {
  std::uint64_t cookie = 0;
  socklen_t size = sizeof cookie;
  getsockopt(descriptor, SOL_SOCKET, SO_COOKIE, &cookie, &size);
  return cookie;
}

std::uint64_t bytes_received_on(int descriptor) {
  tcp_info info{};
  socklen_t size = sizeof info;
  getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &size);
  return info.tcpi_bytes_received;
}

std::uint64_t bytes_unread_on(int descriptor) {
  int count = 0;
  ioctl(descriptor, FIONREAD, &count);
  return count;
}

AcceptedConnections::AcceptedConnections(std::uint16_t port) : port_(port) {
  const std::scoped_lock lock(accepted_mutex);
  accepted_by_port.try_emplace(port);
}

AcceptedConnections::~AcceptedConnections() {
  const std::scoped_lock lock(accepted_mutex);
  accepted_by_port.erase(port_);
}

std::vector<AcceptedConnections::Accepted> AcceptedConnections::take() const {
  const std::scoped_lock lock(accepted_mutex);
  return std::exchange(accepted_by_port[port_], {});
}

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
  if (connection < 0) return connection;
  if (listener != guarded_listener || static_cast<rlim_t>(connection) < first_kept_descriptor) {
    note_accepted(connection);
    return connection;
  }
  close(connection);
  log(Severity::warning, "closed a new connection: raise the limit on open files (ulimit -Hn)",
      Cause::client);
  errno = ECONNABORTED;
  return -1;
}

// Preloaded into a program under test, to inject the faults that baton::test::Faults switches on.
// A switch is a symbolic link in $FAULT_SWITCHES, since one system call reads or replaces it whole.

#include <dlfcn.h>
#include <fcntl.h>
#include <netdb.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string_view>

namespace {

using Text = std::array<char, PATH_MAX>;

Text path_of(const char* name) {
  Text path{};
  const char* folder = std::getenv("FAULT_SWITCHES");
  if (folder != nullptr) std::snprintf(path.data(), path.size(), "%s/%s", folder, name);
  return path;
}

// Empty if the switch is off.
Text setting(const char* name) {
  const int saved_errno = errno;
  Text value{};
  syscall(SYS_readlinkat, AT_FDCWD, path_of(name).data(), value.data(), value.size() - 1);
  errno = saved_errno;
  return value;
}

bool disk_is(std::string_view state) { return setting("disk").data() == state; }

void wait_while_stalled() {
  while (disk_is("stalled")) {
    syscall(SYS_symlinkat, "yes", AT_FDCWD, path_of("disk-waited").data());
    usleep(2000);
  }
}

int sync_with(long call, int fd) {
  wait_while_stalled();
  return static_cast<int>(syscall(call, fd));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's own names are reserved.
extern "C" {

// SQLite writes with this call, and logs do not.
ssize_t pwrite64(int fd, const void* data, size_t size, off64_t offset) {
  wait_while_stalled();
  if (!disk_is("full")) return syscall(SYS_pwrite64, fd, data, size, offset);
  errno = ENOSPC;
  return -1;
}

int fsync(int fd) { return sync_with(SYS_fsync, fd); }

int fdatasync(int fd) { return sync_with(SYS_fdatasync, fd); }

int clock_gettime(clockid_t clock, timespec* now) noexcept {
  const int result = static_cast<int>(syscall(SYS_clock_gettime, clock, now));
  if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) {
    now->tv_sec += std::strtol(setting("clock").data(), nullptr, 10);
  }
  return result;
}

int gettimeofday(timeval* now, void* /*zone*/) noexcept {
  timespec precise{};
  clock_gettime(CLOCK_REALTIME, &precise);
  *now = {precise.tv_sec, precise.tv_nsec / 1000};
  return 0;
}

time_t time(time_t* result) noexcept {
  timespec precise{};
  clock_gettime(CLOCK_REALTIME, &precise);
  if (result != nullptr) *result = precise.tv_sec;
  return precise.tv_sec;
}

// Names under .test never reach a name server.
int getaddrinfo(const char* host, const char* service, const addrinfo* hints, addrinfo** found) {
  const auto real = reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"));
  if (host == nullptr || !std::string_view(host).ends_with(".test")) return real(host, service, hints, found);
  if (hints != nullptr && (hints->ai_flags & AI_NUMERICHOST) != 0) return EAI_NONAME;
  while (std::string_view(setting(host).data()) == "stalled") usleep(1000);
  Text addresses = setting(host);
  *found = nullptr;
  addrinfo** end = found;
  for (char* rest = addresses.data();
       rest != nullptr && *rest != '\0' && real(strsep(&rest, ","), service, hints, end) == 0;) {
    while (*end != nullptr) end = &(*end)->ai_next;
  }
  return *found != nullptr ? 0 : EAI_NONAME;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

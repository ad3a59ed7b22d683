#include "client/cli/run/descendants.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <span>
#include <string_view>

namespace baton::cli {
namespace {

using namespace std::chrono_literals;

// Returns 0 if `text` does not start with a number.
pid_t leading_pid(std::string_view text) {
  pid_t pid = 0;
  std::from_chars(text.data(), text.data() + text.size(), pid);
  return pid;
}

// Returns 0 if the process has gone.
pid_t parent_of(pid_t pid) {
  std::array<char, 32> path{"/proc/"};
  char* digits = path.data() + std::string_view(path.data()).size();
  std::ranges::copy("/stat", std::to_chars(digits, digits + 10, pid).ptr);

  const int file = open(path.data(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  std::array<char, 256> buffer{};
  const ssize_t size = read(file, buffer.data(), buffer.size());
  close(file);
  // "pid (name) S parent ...", where the name may hold anything, a parenthesis too.
  const std::string_view stat(buffer.data(), std::max<ssize_t>(size, 0));
  const std::size_t name_end = stat.rfind(')');
  constexpr std::size_t gap = std::string_view(") S ").size();
  if (name_end == std::string_view::npos || name_end + gap > stat.size()) return 0;
  return leading_pid(stat.substr(name_end + gap));
}

template <class Visit>
void for_each_process(const Visit& visit) {
  const int folder = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 8192> buffer{};
  ssize_t size = 0;
  while ((size = getdents64(folder, buffer.data(), buffer.size() - sizeof(dirent64))) > 0) {
    for (ssize_t offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + offset);
      if (const pid_t pid = leading_pid(entry->d_name); pid > 0) visit(pid);
      offset += entry->d_reclen;
    }
  }
  close(folder);
}

// The descendants found so far. It cannot allocate, so any that do not fit are left to a later round of KILL.
class DescendantSet {
 public:
  // Looks at every process once, and sends `signal`, unless it is 0, to each new member. Returns
  // true if it found one.
  bool search(int signal) {
    const std::size_t before = size_;
    for_each_process([&](pid_t pid) {
      if (size_ == members_.size() || contains(pid)) return;
      const pid_t parent = parent_of(pid);
      if (parent != self_ && !contains(parent)) return;
      members_[size_++] = pid;
      if (signal != 0) kill(pid, signal);
    });
    return size_ > before;
  }

  [[nodiscard]] std::span<const pid_t> members() const { return {members_.data(), size_}; }

 private:
  [[nodiscard]] bool contains(pid_t pid) const { return std::ranges::count(members(), pid) > 0; }

  pid_t self_ = getpid();
  std::array<pid_t, 8192> members_{};
  std::size_t size_ = 0;
};

void await_child(Duration longest) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGCHLD);
  const timespec timeout{0, std::chrono::nanoseconds(longest).count()};
  sigtimedwait(&set, nullptr, &timeout);
}

}  // namespace

bool can_find_descendants() {
  std::array<char, 16> self{};
  return readlink("/proc/self", self.data(), self.size() - 1) > 0 && leading_pid(self.data()) == getpid();
}

bool reap_children() {
  pid_t pid = 0;
  while ((pid = waitpid(-1, nullptr, WNOHANG)) > 0) continue;
  return pid == 0;
}

// All are found before any gets TERM, so that a process that a signal handler starts for cleaning up is
// spared.
void ask_descendants_to_stop(Time kill_at) {
  DescendantSet descendants;
  // Ids wrap around, so a child can be listed before its parent and need a further search.
  constexpr int most_searches = 3;
  for (int searches = 0; searches < most_searches && BootClock::now() < kill_at; ++searches) {
    if (!descendants.search(0)) break;
  }
  for (const pid_t pid : descendants.members()) {
    kill(pid, SIGTERM);
    kill(pid, SIGCONT);  // A stopped process could not act on it.
  }
}

void kill_descendants(Time kill_at) {
  // The sleeps are short, because their clock stands still while the machine is suspended.
  constexpr Duration pause = 20ms;
  while (reap_children()) {
    const Duration grace = kill_at - BootClock::now();
    if (grace <= 0s) DescendantSet().search(SIGKILL);
    await_child(grace > 0s ? std::min(grace, pause) : pause);
  }
}

bool stop_descendants(Time kill_at) {
  if (!reap_children()) return false;
  ask_descendants_to_stop(kill_at);
  kill_descendants(kill_at);
  return true;
}

}  // namespace baton::cli

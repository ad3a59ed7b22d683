#include "client/cli/flock/worker_process.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "client/cli/exit_code.h"

namespace baton::cli {
namespace {

// Whoever reads a pipe or a socket waits until every writer has closed it.
bool is_pipe_or_socket(int fd) {
  struct stat status {};
  return fstat(fd, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

}  // namespace

std::vector<int> inheritable_descriptors() {
  std::vector<int> descriptors;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int fd = std::stoi(entry.path().filename());
    if (fcntl(fd, F_GETFD) == 0) descriptors.push_back(fd);
  }
  return descriptors;
}

WorkerProcess::WorkerProcess() {
  signals_.emplace(supervised_signals());
  const pid_t parent = getpid();
  pid_ = checked(fork(), "cannot start a process");
  if (!is_this_process()) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) die_by(SIGKILL);
  signals_.reset();
  std::ranges::for_each(ending_signals(), unblock_signal);
}

int WorkerProcess::wait() {
  bool saw_ctrl_c = false;
  while (true) {
    std::array<pollfd, 2> fds{{{signals_->fd(), POLLIN}, {exit_codes_.reader.get(), POLLIN}}};
    poll(fds.data(), fds.size(), -1);
    while (const std::optional<Signal> signal = signals_->next()) {
      if (signal->number != SIGCHLD && !reached_whole_group(*signal)) kill(pid_, signal->number);
      saw_ctrl_c = saw_ctrl_c || is_ctrl_c(*signal);
    }
    int status = 0;
    const bool has_ended = waitpid(pid_, &status, WNOHANG) == pid_;
    if (int code = 0; exit_codes_.receive(code)) {
      if (saw_ctrl_c && code == exit_code::of_signal(SIGINT)) throw Interrupted{SIGINT};
      return code;
    }
    if (has_ended && WIFSIGNALED(status)) throw Interrupted{WTERMSIG(status)};
    if (has_ended) return WEXITSTATUS(status);
  }
}

void WorkerProcess::detach(int exit_code, const std::vector<int>& descriptors) const {
  prctl(PR_SET_PDEATHSIG, 0);
  setsid();
  // They are replaced and not closed, so that no socket of the library takes their numbers.
  const FileDescriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC), "cannot open /dev/null");
  for (const int fd : descriptors) {
    // A log file or a terminal can still be told if the lock is lost.
    if (fd != STDERR_FILENO || is_pipe_or_socket(fd)) dup2(nothing.get(), fd);
  }
  exit_codes_.send(exit_code);
}

}  // namespace baton::cli

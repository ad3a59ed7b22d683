#include "client/cli/flock/lock_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sysexits.h>
#include <unistd.h>

#include <condition_variable>
#include <filesystem>
#include <memory>
#include <mutex>
#include <thread>

#include "client/cli/flock/failure.h"
#include "common/base/limits.h"
#include "common/base/text.h"

namespace baton::cli {
namespace {

FlockFailure cannot_open(const std::string& path, int error) {
  int code = EX_NOINPUT;
  if (error == ENOMEM || error == EMFILE || error == ENFILE) code = EX_OSERR;
  if (error == EROFS || error == ENOSPC) code = EX_CANTCREAT;
  return {code, fmt::format("cannot open lock file {}: {}", printable(path), errno_text(error))};
}

// This is FNV-1a, and must never change, because every host and release must arrive at the same name. A
// collision only makes two files share a lock.
std::uint64_t hash_of_path(std::string_view path) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : path) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

// Nothing but a signal handler can interrupt flock(2), and polling would starve beside waiters that block.
// So a thread blocks in it, on a duplicate of the descriptor, and is left behind if the wait ends first.
bool await_flock(int fd, int operation, Time deadline, const std::stop_token& stop) {
  struct Wait {
    std::mutex mutex;
    std::condition_variable_any changed;
    bool returned = false;
  };
  const auto wait = std::make_shared<Wait>();
  FileDescriptor duplicate(fcntl(fd, F_DUPFD_CLOEXEC, 0), "cannot duplicate a descriptor");
  {
    const SignalsBlocked blocked;
    std::thread([wait, operation, duplicate = std::move(duplicate)]() mutable {
      ::flock(duplicate.get(), operation);
      duplicate = {};
      const std::scoped_lock lock(wait->mutex);
      wait->returned = true;
      wait->changed.notify_one();
    }).detach();
  }
  std::unique_lock lock(wait->mutex);
  const auto returned = [&wait] { return wait->returned; };
  return deadline == never ? wait->changed.wait(lock, stop, returned)
                           : wait->changed.wait_for(lock, stop, deadline - BootClock::now(), returned);
}

}  // namespace

LockFile::LockFile(std::string path, bool inherited)
    : path_(std::move(path)), flags_(O_NOCTTY | (inherited ? 0 : O_CLOEXEC)) {
  open(O_RDONLY);
}

void LockFile::open(int access) {
  int fd = ::open(path_.c_str(), access | flags_ | O_CREAT, 0666);
  if (fd < 0 && errno == EISDIR) fd = ::open(path_.c_str(), access | flags_);
  if (fd < 0) throw cannot_open(path_, errno);
  file_ = FileDescriptor(fd, "");
}

std::string LockFile::lock_name() const {
  // Another job may have removed the file by now, as scripts often do when they end.
  std::error_code error;
  std::filesystem::path resolved = std::filesystem::absolute(path_, error);
  if (!error) resolved = std::filesystem::weakly_canonical(resolved, error);
  if (error) throw cannot_open(path_, error.value());
  std::string name = resolved.string();
  if (name.size() <= limits::name_bytes) return name;
  const std::string ending = fmt::format("#{:016x}", hash_of_path(name));
  return name.substr(0, limits::name_bytes - ending.size()) + ending;
}

bool LockFile::lock(Mode mode, Time deadline, const std::stop_token& stop) {
  const int operation = mode == Mode::shared ? LOCK_SH : LOCK_EX;
  while (!try_lock(operation)) {
    if (BootClock::now() >= deadline || !await_flock(fd(), operation, deadline, stop)) {
      // The thread that was left behind keeps the old descriptor, and closes it as soon as it gets the lock.
      close();
      return false;
    }
  }
  return true;
}

bool LockFile::try_lock(int operation) {
  if (fd() < 0) open(O_RDONLY);
  int result = ::flock(fd(), operation | LOCK_NB);
  // NFS gives an exclusive lock only on a file that is open for writing.
  if (result < 0 && (errno == EBADF || errno == EIO) && operation == LOCK_EX) {
    close();
    open(O_RDWR);
    result = ::flock(fd(), operation | LOCK_NB);
  }
  const int error = errno;
  if (result == 0 || error == EWOULDBLOCK) return result == 0;
  throw FlockFailure{error == ENOLCK || error == ENOMEM ? EX_OSERR : EX_DATAERR,
                     fmt::format("{}: {}", printable(path_), errno_text(error))};
}

bool LockFile::is_locked_after_closing() {
  if (fd() >= 0) {
    // Through /proc it is the same file, even if its path now leads to another.
    const int access = fcntl(fd(), F_GETFL) & O_ACCMODE;
    const int probe =
        ::open(fmt::format("/proc/self/fd/{}", fd()).c_str(), access | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (probe >= 0) probe_ = FileDescriptor(probe, "");
    close();
  }
  if (::flock(probe_.get(), LOCK_EX | LOCK_NB) < 0) return true;
  ::flock(probe_.get(), LOCK_UN);
  return false;
}

}  // namespace baton::cli

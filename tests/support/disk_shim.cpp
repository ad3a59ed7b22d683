// Preloaded into a program under test, to trace its writes and syncs under $DISK_ROOT for baton::test::Power.
// A write by any other call than these is not traced, and so is lost in a cut.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "tests/support/disk_trace.h"

namespace baton::test::disk {
namespace {

std::string in_workshop(const std::string& name) { return std::getenv("DISK_WORKSHOP") + ("/" + name); }

Controls& controls() {
  static void* const mapped = mmap(nullptr, sizeof(Controls), PROT_READ | PROT_WRITE, MAP_SHARED,
                                   open(in_workshop(controls_file).c_str(), O_RDWR | O_CLOEXEC), 0);
  return *static_cast<Controls*>(mapped);
}

// The lock ensures that only the last event can be cut short by a kill.
void trace(Event event, std::string_view bytes = {}) {
  static const int file = open(in_workshop(trace_file).c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  static std::mutex mutex;
  event.size = bytes.size();
  const std::array<iovec, 2> parts{{{&event, sizeof event}, {const_cast<char*>(bytes.data()), bytes.size()}}};
  const std::scoped_lock lock(mutex);
  if (writev(file, parts.data(), parts.size()) < 0) std::abort();
}

struct Traced {
  std::string path;
  std::uint64_t inode = 0;
};

std::optional<Traced> traced(int fd) {
  std::error_code error;
  const std::string path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(fd), error);
  struct stat status {};
  if (!(path + "/").starts_with(std::getenv("DISK_ROOT") + std::string("/")) || fstat(fd, &status) != 0)
    return std::nullopt;
  return Traced{path, S_ISDIR(status.st_mode) ? a_folder : status.st_ino};
}

// Empty if another thread has just removed it.
std::optional<std::uint64_t> pin(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  if (S_ISDIR(status.st_mode)) return a_folder;
  const std::string pinned = in_workshop(inodes_folder) + "/" + std::to_string(status.st_ino);
  if (link(path.c_str(), pinned.c_str()) != 0 && access(pinned.c_str(), F_OK) != 0) return std::nullopt;
  return status.st_ino;
}

std::string listing_of(const std::string& folder) {
  std::string lines = folder + "\n";
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (const auto inode = pin(entry.path()))
      lines += std::to_string(*inode) + " " + entry.path().filename().string() + "\n";
  }
  return lines;
}

void wait_until_allowed(std::uint64_t inode) {
  Controls& shared = controls();
  const std::int64_t number = ++shared.begun;
  if (inode != a_folder && shared.tripwire.compare_exchange_strong(inode, 0))
    shared.allowed = number - 1 + shared.allowed_from_tripwire;
  while (number > shared.allowed) usleep(500);
}

// The trace is all that a cut goes by, so the real disk need not be troubled.
int trace_sync(int fd) {
  const auto file = traced(fd);
  if (!file) return 0;
  wait_until_allowed(file->inode);
  if (controls().ignores_syncs) return 0;
  if (file->inode == a_folder) {
    trace({Event::Kind::folder_sync}, listing_of(file->path));
  } else {
    trace({Event::Kind::file_sync, file->inode});
  }
  return 0;
}

ssize_t trace_write(int fd, const void* data, size_t size, off64_t offset) {
  const auto file = traced(fd);
  if (file) pin(file->path);
  const ssize_t written = syscall(SYS_pwrite64, fd, data, size, offset);
  if (file && written > 0) {
    trace({Event::Kind::write, file->inode, static_cast<std::uint64_t>(offset)},
          {static_cast<const char*>(data), static_cast<std::size_t>(written)});
  }
  return written;
}

int trace_resize(int fd, off64_t size) {
  const auto file = traced(fd);
  const int result = static_cast<int>(syscall(SYS_ftruncate, fd, size));
  if (file && result == 0) trace({Event::Kind::resize, file->inode, static_cast<std::uint64_t>(size)});
  return result;
}

FILE* open_in_this_boot(const char* call, const char* path, const char* mode) {
  const auto real = reinterpret_cast<FILE* (*)(const char*, const char*)>(dlsym(RTLD_NEXT, call));
  if (std::string_view(path) != "/proc/sys/kernel/random/boot_id") return real(path, mode);
  return real(in_workshop(boot_file).c_str(), mode);
}

}  // namespace

// These get libc's names only as symbols, since the linter reads this file together with the fault shim.
int on_fsync(int fd) asm("fsync");
int on_fdatasync(int fd) asm("fdatasync");
ssize_t on_pwrite(int fd, const void* data, size_t size, off_t at) asm("pwrite");
ssize_t on_pwrite64(int fd, const void* data, size_t size, off64_t at) asm("pwrite64");
int on_ftruncate(int fd, off_t size) asm("ftruncate");
int on_ftruncate64(int fd, off64_t size) asm("ftruncate64");
FILE* on_fopen(const char* path, const char* mode) asm("fopen");
FILE* on_fopen64(const char* path, const char* mode) asm("fopen64");

int on_fsync(int fd) { return trace_sync(fd); }
int on_fdatasync(int fd) { return trace_sync(fd); }
ssize_t on_pwrite(int fd, const void* data, size_t size, off_t at) { return trace_write(fd, data, size, at); }
ssize_t on_pwrite64(int fd, const void* data, size_t size, off64_t at) {
  return trace_write(fd, data, size, at);
}
int on_ftruncate(int fd, off_t size) { return trace_resize(fd, size); }
int on_ftruncate64(int fd, off64_t size) { return trace_resize(fd, size); }
FILE* on_fopen(const char* path, const char* mode) { return open_in_this_boot("fopen", path, mode); }
FILE* on_fopen64(const char* path, const char* mode) { return open_in_this_boot("fopen64", path, mode); }

}  // namespace baton::test::disk

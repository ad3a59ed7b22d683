#pragma once

#include <baton/options.h>

#include <stop_token>
#include <string>

#include "common/base/time.h"
#include "common/system/posix.h"

namespace baton::cli {

// The FILE of `baton flock`, and its flock(2) on this host. Failures throw FlockFailure.
class LockFile {
 public:
  // Opens a file or a directory, or creates a file. With `inherited`, the descriptor survives exec.
  LockFile(std::string path, bool inherited);

  [[nodiscard]] int fd() const { return file_.get(); }

  // Returns the name of the broker's lock, which is the absolute path with symlinks resolved. A path that is
  // too long for a name is shortened, and ends in a hash of the whole path.
  [[nodiscard]] std::string lock_name() const;

  // Returns false if the deadline or a stop request comes first. It can then be called again.
  [[nodiscard]] bool lock(Mode mode, Time deadline, const std::stop_token& stop);

  void close() { file_ = {}; }

  // Closes the file, and says whether some other process has it locked. When in doubt, it says yes.
  [[nodiscard]] bool is_locked_after_closing();

 private:
  void open(int access);
  [[nodiscard]] bool try_lock(int operation);

  std::string path_;
  int flags_;
  FileDescriptor file_;
  FileDescriptor probe_;
};

}  // namespace baton::cli

#pragma once

#include <baton/options.h>
#include <unistd.h>

#include <mutex>
#include <utility>
#include <vector>

#include "common/system/posix.h"

namespace baton::python {

// The lines that clients have logged, until Python takes them. Its descriptor is readable if there are any.
class Log {
 public:
  using Line = std::pair<LogLevel, std::string>;

  // A forked child has its own. It is never destroyed, since clients may write to it during the exit.
  static Log& of_this_process();

  // For ClientOptions::log.
  static void write(LogLevel level, const std::string& text);

  [[nodiscard]] int fd() const { return bell_.fd(); }
  std::vector<Line> take();

 private:
  const pid_t process_ = getpid();
  Doorbell bell_;
  std::mutex mutex_;
  std::vector<Line> lines_;
  std::size_t dropped_ = 0;
};

}  // namespace baton::python

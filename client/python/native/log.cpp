#include "client/python/native/log.h"

#include <fmt/core.h>

#include <atomic>
#include <memory>

namespace baton::python {
namespace {

constexpr std::size_t most_untaken_lines = 1024;

}  // namespace

// It takes no mutex, which a fork could leave locked.
Log& Log::of_this_process() {
  static std::atomic<Log*> current = nullptr;
  Log* log = current;
  while (log == nullptr || log->process_ != getpid()) {
    auto made = std::make_unique<Log>();
    if (current.compare_exchange_strong(log, made.get())) return *made.release();
  }
  return *log;
}

void Log::write(LogLevel level, const std::string& text) {
  Log& log = of_this_process();
  const std::scoped_lock lock(log.mutex_);
  if (log.lines_.size() >= most_untaken_lines) {
    ++log.dropped_;
    return;
  }
  log.lines_.emplace_back(level, text);
  log.bell_.ring();
}

std::vector<Log::Line> Log::take() {
  const std::scoped_lock lock(mutex_);
  bell_.clear();
  if (const std::size_t dropped = std::exchange(dropped_, 0))
    lines_.emplace_back(LogLevel::warning, fmt::format("{} more lines came too fast to be logged", dropped));
  return std::exchange(lines_, {});
}

}  // namespace baton::python

#include "client/runtime/logger.h"

#include <fmt/core.h>

namespace baton::detail {
namespace {

constexpr std::size_t most_waiting_lines = 1024;

}  // namespace

Logger::Logger(Callback callback) {
  backlog_->callback = std::move(callback);
  if (backlog_->callback) worker_.start();
}

void Logger::write(LogLevel level, std::string line) {
  if (backlog_->waiting >= most_waiting_lines) {
    ++backlog_->dropped;
    return;
  }
  ++backlog_->waiting;
  worker_.post([backlog = backlog_, level, line = std::move(line)] {
    backlog->callback(level, line);
    if (--backlog->waiting != 0) return;
    if (const std::size_t dropped = backlog->dropped.exchange(0))
      backlog->callback(LogLevel::warning, fmt::format("{} more lines came too fast to be logged", dropped));
  });
}

}  // namespace baton::detail

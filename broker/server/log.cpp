#include "broker/server/log.h"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <array>
#include <atomic>
#include <condition_variable>

#include "common/base/text.h"

namespace baton::broker {
namespace {

constexpr std::size_t line_bytes = 4096;
constexpr std::size_t lines_queued = 8192;

struct {
  LogSettings settings;
  std::atomic<Severity> level = Severity::info;
  std::array<std::atomic<std::size_t>, 3> this_second{};  // By severity.
  std::atomic<std::size_t> dropped = 0;
} log_state;

spdlog::level::level_enum level_of(Severity severity) {
  if (severity == Severity::debug) return spdlog::level::debug;
  return severity == Severity::info ? spdlog::level::info : spdlog::level::warn;
}

// Printable text has nothing else that JSON escapes.
std::string as_json_text(std::string_view printable_text) {
  std::string text;
  for (const char letter : printable_text) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter;
  }
  return text;
}

void write_line(spdlog::level::level_enum level, std::string_view line) {
  std::string text = printable(line.substr(0, line_bytes)) + (line.size() > line_bytes ? "..." : "");
  if (log_state.settings.json) text = as_json_text(text);
  spdlog::default_logger_raw()->log(level, spdlog::string_view_t(text));
}

// Half the queue is kept for the broker's own lines.
bool queue_has_room() { return spdlog::thread_pool()->queue_size() < lines_queued / 2; }

void begin_second() {
  for (auto& count : log_state.this_second) count = 0;
  if (log_state.dropped == 0 || !queue_has_room()) return;
  log(Severity::warning,
      fmt::format(
          "dropped {} lines about clients: they came faster than --max-log-rate {}, or than the log is read",
          log_state.dropped.exchange(0), log_state.settings.rate));
}

void tick(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  for (std::condition_variable_any stopped; !stop.stop_requested(); begin_second())
    stopped.wait_for(lock, stop, std::chrono::seconds(1), [] { return false; });
}

}  // namespace

Logging::Logging(const LogSettings& settings) {
  log_state.settings = settings;
  spdlog::init_thread_pool(lines_queued, 1);
  spdlog::set_default_logger(spdlog::create_async_nb<spdlog::sinks::stderr_color_sink_mt>("batond"));
  if (settings.json) {
    spdlog::set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":"%v"})",
                        spdlog::pattern_time_type::utc);
  } else {
    spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$ %v");
  }
  spdlog::set_level(spdlog::level::debug);  // log() does the filtering.
  set_log_level(settings.level);
  ticker_ = std::jthread(tick);
}

Logging::~Logging() {
  ticker_ = {};
  spdlog::shutdown();
}

void set_log_level(Severity level) { log_state.level = level; }

void log(Severity severity, std::string_view line, Cause cause) {
  if (severity < log_state.level) return;
  auto& count = log_state.this_second.at(static_cast<std::size_t>(severity));
  if (cause == Cause::client && (++count > log_state.settings.rate || !queue_has_room())) {
    ++log_state.dropped;
    return;
  }
  write_line(level_of(severity), line);
}

void log_failure(std::string_view line) { write_line(spdlog::level::err, line); }

}  // namespace baton::broker

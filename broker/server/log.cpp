#include "broker/server/log.h"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

namespace baton::broker {
namespace {

spdlog::level::level_enum level_of(Severity severity) {
  if (severity == Severity::debug) return spdlog::level::debug;
  return severity == Severity::info ? spdlog::level::info : spdlog::level::warn;
}

}  // namespace

Logging::Logging(Severity least) {
  spdlog::set_default_logger(spdlog::create_async_nb<spdlog::sinks::stderr_color_sink_mt>("batond"));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$ %v");
  spdlog::set_level(level_of(least));
}

Logging::~Logging() { spdlog::shutdown(); }

void log(Severity severity, std::string_view line) {
  spdlog::default_logger_raw()->log(level_of(severity), spdlog::string_view_t(line.data(), line.size()));
}

}  // namespace baton::broker

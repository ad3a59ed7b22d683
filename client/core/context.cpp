#include "client/core/context.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace baton::client {

void Context::log_loss(const std::string& name, std::string_view why) {
  if (config.logs && !config.is_voter)
    log(LogLevel::warning, fmt::format("lost the lock {}: {}", quoted(name), why));
}

Error error_for(wire::Code code, std::string_view text) {
  switch (code) {
    case wire::Code::busy:
      return {ErrorCode::busy, "the lock is busy"};
    case wire::Code::not_held:
      return {ErrorCode::lost,
              "the hold has ended: it was released, adopted, evicted or revoked, or its TTL ran out"};
    case wire::Code::invalid:
      return {ErrorCode::invalid_argument, printable(text)};
    case wire::Code::limit:
      return {ErrorCode::limit_exceeded, printable(text)};
    case wire::Code::storage:
      return {ErrorCode::storage, "the broker " + printable(text)};
    case wire::Code::not_ready:
      return {ErrorCode::unavailable, printable(text)};
    case wire::Code::deadlock:
      return {ErrorCode::deadlock, printable(text)};
    case wire::Code::not_permitted:
      return {ErrorCode::not_permitted, printable(text)};
    case wire::Code::superseded:
      return {ErrorCode::superseded, printable(text)};
    case wire::Code::already_done:
      return {ErrorCode::already_done, printable(text)};
    case wire::Code::outdated:
      return {ErrorCode::protocol, printable(text)};
    default:
      return {ErrorCode::protocol, "the broker and this client disagree: " + printable(text)};
  }
}

}  // namespace baton::client

#include <fmt/core.h>

#include "common/base/limits.h"
#include "common/wire/validate.h"

namespace baton {

Problem problem_with_revocation(const wire::Revoke& request) {
  if (Problem problem = problem_with_name(request.name)) return problem;
  if ((request.token != 0 ? 1 : 0) + (request.holder.empty() ? 0 : 1) + (request.waiter.empty() ? 0 : 1) > 1)
    return "choose by a token, a holder or a waiter, and not by several";
  if (std::max(request.holder.size(), request.waiter.size()) > limits::label_bytes)
    return fmt::format("a label has at most {} bytes: copy it from the lock's listing", limits::label_bytes);
  if (request.grace < Duration{} || request.grace > limits::longest_grace)
    return fmt::format("a grace period must be from 0 to {}", format_span(limits::longest_grace));
  return std::nullopt;
}

Problem problem_with_pause(std::string_view prefix, std::string_view reason) {
  if (reason.size() > limits::reason_bytes)
    return fmt::format("a reason may have {} bytes, and this has {}", limits::reason_bytes, reason.size());
  return prefix.empty() ? std::nullopt : problem_with_name(prefix);
}

}  // namespace baton

#include "common/validate.h"

#include <fmt/core.h>

#include "common/limits.h"

namespace baton {

std::string problem_with_name(std::string_view name) {
  if (!name.empty() && name.size() <= limits::name_bytes) return {};
  return fmt::format("a lock name must be 1 to {} bytes long, and this one has {}", limits::name_bytes,
                     name.size());
}

std::string problem_with_ttl(Duration ttl, std::string_view what) {
  if (ttl >= limits::shortest_ttl && ttl <= limits::longest_ttl) return {};
  return fmt::format("a {} must be from {} to {}, not {}", what, format_duration(limits::shortest_ttl),
                     format_duration(limits::longest_ttl), format_duration(ttl));
}

std::string problem_with_terms(const wire::Terms& terms) {
  std::string problem = problem_with_name(terms.name);
  if (problem.empty() && (terms.ttl != Duration{} || terms.handle)) problem = problem_with_ttl(terms.ttl);
  if (problem.empty() && terms.min_hold != Duration{}) {
    problem = problem_with_ttl(terms.min_hold, "minimum hold");
  }
  return problem;
}

std::string problem_with_session(Duration timeout, std::string_view label) {
  if (timeout < limits::shortest_session_timeout) {
    return fmt::format("the session timeout must be at least {}, not {}",
                       format_duration(limits::shortest_session_timeout), format_duration(timeout));
  }
  if (label.size() > limits::label_bytes) {
    return fmt::format("a label may have at most {} bytes, and this one has {}", limits::label_bytes,
                       label.size());
  }
  return {};
}

}  // namespace baton

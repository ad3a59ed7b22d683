#include "common/wire/validate.h"

#include <fmt/core.h>

#include <set>

#include "common/base/limits.h"
#include "common/base/text.h"

namespace baton {

Problem problem_with_name(std::string_view name) {
  if (!name.empty() && name.size() <= limits::name_bytes) return std::nullopt;
  return fmt::format("a lock name must be 1 to {} bytes long, and this one has {}", limits::name_bytes,
                     name.size());
}

Problem problem_with_ttl(Duration ttl, std::string_view what) {
  if (ttl >= limits::shortest_ttl && ttl <= limits::longest_ttl) return std::nullopt;
  return fmt::format("a {} must be from {} to {}, not {}", what, format_duration(limits::shortest_ttl),
                     format_duration(limits::longest_ttl), format_duration(ttl));
}

Problem problem_with_terms(const wire::Terms& terms, const std::vector<std::string>& also) {
  if (terms.job) {
    Problem problem = problem_with_job(terms, 1 + also.size());
    if (problem || is_adoption(terms)) return problem;
  }
  if (terms.shared && (terms.limit != 0 || (terms.job && terms.job->permits != 0)))
    return "a lock is either shared or a semaphore: drop the mode or the limit";
  if (terms.value.size() > limits::value_bytes) {
    return fmt::format("a value may have at most {} bytes, and this one has {}", limits::value_bytes,
                       terms.value.size());
  }
  if (!also.empty()) {
    if (terms.handle) return "a detached hold has one name";
    if (also.size() >= limits::names_at_once)
      return fmt::format("at most {} names can be taken at once", limits::names_at_once);
    std::set<std::string_view> names{terms.name};
    for (const std::string& name : also) {
      if (Problem problem = problem_with_name(name)) return problem;
      if (!names.insert(name).second) return quoted(name) + " is named twice";
    }
  }
  Problem problem = problem_with_name(terms.name);
  if (!problem && (terms.ttl != Duration{} || terms.handle)) problem = problem_with_ttl(terms.ttl);
  if (!problem && terms.min_hold != Duration{}) {
    problem = problem_with_ttl(terms.min_hold, "minimum hold");
  }
  return problem;
}

std::string limit_mismatch(std::string_view name, std::uint32_t in_use, std::uint32_t asked) {
  const auto words = [](std::uint32_t limit) {
    return limit == 0 ? "no limit, as a plain lock" : fmt::format("limit {}", limit);
  };
  return fmt::format("{} is in use with {}, and was asked for with {}: give all its users the same limit",
                     quoted(name), words(in_use), words(asked));
}

Problem problem_with_session(Duration timeout, std::string_view label) {
  if (timeout < limits::shortest_session_timeout) {
    return fmt::format("the session timeout must be at least {}, not {}",
                       format_duration(limits::shortest_session_timeout), format_duration(timeout));
  }
  if (label.size() > limits::label_bytes) {
    return fmt::format("a label may have at most {} bytes, and this one has {}", limits::label_bytes,
                       label.size());
  }
  return std::nullopt;
}

}  // namespace baton

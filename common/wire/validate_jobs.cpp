// The checks of the terms and definitions in jobs.h.
#include <fmt/core.h>

#include <set>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/wire/packing.h"
#include "common/wire/validate.h"

namespace baton {
namespace {

Problem problem_with_ranges(const wire::JobTerms& job, std::size_t names) {
  if (job.permits * names > limits::permits_at_once)
    return fmt::format("at most {} permits can be taken at once", limits::permits_at_once);
  if (job.priority < -limits::priority || job.priority > limits::priority)
    return fmt::format("a priority must be from -{0} to {0}, not {1}", limits::priority, job.priority);
  if (job.newest > wire::Newest::preempt) return "the kind of newest-wins is unknown: upgrade the broker";
  return job.rate != wire::Rate{} ? problem_with_rate(job.rate) : std::nullopt;
}

Problem problem_with_once(const wire::Terms& terms, std::size_t names) {
  const wire::JobTerms& job = *terms.job;
  if (job.once_key.size() > limits::once_key_bytes) {
    return fmt::format("a key for running once may have at most {} bytes, and this one has {}",
                       limits::once_key_bytes, job.once_key.size());
  }
  if (job.remember < limits::shortest_ttl || job.remember > limits::longest_remember) {
    return fmt::format("a success can be remembered for 1ms to {} days, not {}",
                       limits::longest_remember / std::chrono::days(1), format_duration(job.remember));
  }
  if (terms.shared || terms.limit != 0 || job.permits != 0)
    return "running once needs an exclusive lock, or two holders could both run: drop the mode or the "
           "permits";
  if (names > 1) return "running once takes one name, under which the success is remembered";
  if (terms.handle) return "a detached hold cannot run once, since nobody would report its success";
  return std::nullopt;
}

// Both are judged by what is left once the fields that they may have are taken away.
bool has_only_adoption(wire::Terms terms) {
  terms.handle = {};
  terms.revision = {};
  terms.job.edit().adopts = false;
  return packing::is_zero(terms);
}

bool has_only_throttle(wire::Terms terms) {
  terms.name.clear();
  terms.revision = {};
  wire::JobTerms& job = terms.job.edit();
  job.rate = {};
  job.priority = 0;
  job.is_throttle = false;
  return packing::is_zero(terms);
}

// BATON_SLOT joins items with commas, and a variable cannot hold a zero byte.
Problem problem_with_item(const std::string& item) {
  if (item.empty() || item.size() > limits::item_bytes)
    return fmt::format("an item must be 1 to {} bytes long, and one has {}", limits::item_bytes, item.size());
  if (item.find_first_of(std::string_view(",\n\0", 3)) == std::string::npos) return std::nullopt;
  return "the item " + quoted(item) + " has a comma, a line break or a zero byte: leave that out";
}

}  // namespace

Problem problem_with_job(const wire::Terms& terms, std::size_t names) {
  const wire::JobTerms& job = *terms.job;
  if (terms.revision < wire::Revision::release_0_2) return "these terms need revision 1: set it in them";
  if (Problem problem = problem_with_ranges(job, names)) return problem;
  if (is_adoption(terms) && (names > 1 || !has_only_adoption(terms)))
    return "an adoption takes only a handle: the hold keeps its name and its options";
  if (job.is_throttle && (names > 1 || !has_only_throttle(terms)))
    return "a throttle holds nothing, so it takes one name, and only a rate, a priority and a timeout";
  if (job.repeatable && !terms.handle) return "only a detached hold can be asked for again";
  if (job.label.size() > limits::label_bytes)
    return fmt::format("a label may have at most {} bytes, and this one has {}", limits::label_bytes,
                       job.label.size());
  if (!job.once_key.empty()) return problem_with_once(terms, names);
  if (job.remember != Duration{}) return "only a job that runs once is remembered: give it a key or a period";
  return std::nullopt;
}

Problem problem_with_rate(wire::Rate rate) {
  if (rate.count == 0 || rate.count > limits::rate_count)
    return fmt::format("a rate must allow from 1 to {} grants, not {}", limits::rate_count, rate.count);
  return problem_with_ttl(rate.span, "rate's span");
}

Problem problem_with_definition(const wire::Definition& definition) {
  if (definition.items.size() > limits::items)
    return fmt::format("a pool may have {} items, and this one has {}", limits::items,
                       definition.items.size());
  if (!definition.items.empty() && definition.limit != definition.items.size())
    return "a pool has either a limit or items, which are their own limit: drop one of the two";
  std::set<std::string_view> seen;
  for (const std::string& item : definition.items) {
    if (Problem problem = problem_with_item(item)) return problem;
    if (!seen.insert(item).second) return "the item " + quoted(item) + " is named twice";
  }
  return definition.rate != wire::Rate{} ? problem_with_rate(definition.rate) : std::nullopt;
}

}  // namespace baton

#include "broker/jobs/definitions.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace baton::broker {

Definitions::Definitions(const Facts& facts) {
  for (const auto& [key, record] : facts.all()) {
    if (const auto* defined = std::get_if<fact::Defined>(&record.fact)) set(record.name, defined->definition);
  }
}

void Definitions::set(const std::string& name, const wire::Definition& definition) {
  if (definition.is_empty()) {
    by_name_.erase(name);
  } else {
    by_name_[name] = definition;
  }
}

Problem Definitions::obstacle_to(const std::string& name, const wire::Terms& terms) const {
  const wire::JobTerms& job = *terms.job;
  if (job.is_throttle && !rate_of(name, &job))
    return quoted(name) + " has no rate: give one, such as 10/1s, or define one for it";
  const std::uint32_t defined = pool_size(name);
  const std::uint32_t limit = defined != 0 ? defined : terms.limit;
  if (job.permits <= limit) return std::nullopt;
  if (limit == 0) return quoted(name) + " is no pool: define a limit or items for it, or give a limit too";
  return fmt::format("{} has a limit of {}, and {} permits were asked for: ask for fewer, or enlarge it",
                     quoted(name), limit, job.permits);
}

wire::Listing Definitions::list(const wire::ListDefinitions& query, const Access& access) const {
  constexpr std::size_t weight_of_page = 1000;
  std::vector<const std::string*> names;
  for (const auto& [name, definition] : by_name_) {
    if (name.starts_with(query.prefix) && name > query.after && access.reaches(name)) names.push_back(&name);
  }
  std::ranges::sort(names, [](const std::string* a, const std::string* b) { return *a < *b; });

  wire::Listing page{.call = query.call};
  for (std::size_t weight = 0; page.locks.size() < names.size() && weight < weight_of_page;) {
    const std::string& name = *names[page.locks.size()];
    page.locks.push_back({.name = name, .definition = by_name_.at(name)});
    weight += 1 + wire::weight_of(page.locks.back().definition->items);
  }
  page.cursor = names.size() - page.locks.size();
  return page;
}

}  // namespace baton::broker

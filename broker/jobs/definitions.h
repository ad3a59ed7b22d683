#pragma once

#include <unordered_map>

#include "broker/base/access.h"
#include "broker/jobs/facts.h"
#include "broker/table/kind.h"

namespace baton::broker {

// The definitions that are in force, which are those that have committed.
class Definitions {
 public:
  explicit Definitions(const Facts& facts);

  void set(const std::string& name, const wire::Definition& definition);
  [[nodiscard]] bool empty() const { return by_name_.empty(); }
  [[nodiscard]] std::size_t size() const { return by_name_.size(); }

  [[nodiscard]] const wire::Definition* find(const std::string& name) const {
    if (by_name_.empty()) return nullptr;
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? &found->second : nullptr;
  }

  // The limit that the name is defined with, or 0.
  [[nodiscard]] std::uint32_t pool_size(const std::string& name) const {
    const wire::Definition* definition = find(name);
    return definition != nullptr ? definition->limit : 0;
  }

  // A definition's rate beats the claim's own. `job` may be null.
  [[nodiscard]] wire::Rate rate_of(const std::string& name, const wire::JobTerms* job) const {
    const wire::Definition* definition = find(name);
    if (definition != nullptr && definition->rate) return definition->rate;
    return job != nullptr ? job->rate : wire::Rate{};
  }

  // Why a wait on these terms could never be granted as the name is defined now.
  [[nodiscard]] Problem obstacle_to(const std::string& name, const wire::Terms& terms) const;

  [[nodiscard]] wire::Listing list(const wire::ListDefinitions& query, const Access& access) const;

 private:
  std::unordered_map<std::string, wire::Definition> by_name_;
};

}  // namespace baton::broker

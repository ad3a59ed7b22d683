#include "broker/claims/redefinitions.h"

#include <fmt/format.h>

#include "broker/claims/claim_records.h"

namespace baton::broker {
namespace {

std::string in_words(const wire::Definition& definition) {
  std::vector<std::string> parts;
  if (definition.limit != 0)
    parts.push_back(fmt::format("{} {}", definition.limit, definition.items.empty() ? "permits" : "items"));
  if (definition.rate) parts.push_back("a rate of " + format_rate(definition.rate));
  if (definition.bounds_queue) parts.push_back(fmt::format("at most {} waiters", definition.max_waiters));
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

std::optional<Refusal> Redefinitions::refusal_of(const wire::Define& request) const {
  if (auto refusal = refusal_for(wire::Code::invalid, problem_with_name(request.name))) return refusal;
  if (auto refusal = refusal_for(wire::Code::invalid, problem_with_definition(request.definition)))
    return refusal;
  // Until the recovery is over, a cut-off primary may still grant on the old terms.
  if (recovery_.is_running()) return Refusal{wire::Code::not_ready, "the broker is recovering: ask again"};
  const bool is_new = !request.definition.is_empty() && facts_.definition_of(request.name) == 0;
  if (auto refusal = is_new ? facts_.refusal_of_definition() : std::nullopt) return refusal;
  return journal_.storage_refusal();
}

void Redefinitions::define(Session& session, const wire::Define& request, GroupTime now) {
  if (auto refusal = refusal_of(request))
    return sessions_.send(session, Commit::plain, failure(request.call, std::move(*refusal)));

  const std::uint64_t key = facts_.definition_of(request.name);
  if (!request.definition.is_empty()) {
    facts_.put({key, request.name, fact::Defined{request.definition}});
  } else if (key != 0) {
    facts_.erase(key);
  }
  reports_.note(session, request.definition.is_empty() ? "undefine" : "define", request.name,
                in_words(request.definition), now);
  // A larger pool that a failover could undo must not admit anyone.
  journal_.after(Commit::stored, now, [this, request](GroupTime committed) {
    bring_into_force(request.name, request.definition, committed);
  });
  sessions_.send(session, Commit::stored, wire::Done{.call = request.call, .count = key != 0 ? 1U : 0U});
}

void Redefinitions::bring_into_force(const std::string& name, const wire::Definition& definition,
                                     GroupTime now) {
  definitions_.set(name, definition);
  slots_.redefined(name);
  table_.look_again(name);
  const Entry* entry = table_.find(name);
  if (entry == nullptr) return;
  deadlocks_.suspect(now);  // A smaller pool can close a cycle.

  for (const std::vector<Claim*>& claims : {claims_of(*entry), sleepers_of(*entry)}) {
    for (Claim* claim : claims) {
      if (!claim->details) continue;
      const wire::Terms terms = terms_of(*claim);
      if (is_counted(claim->kind)) table_.set_kind(*claim, kind_of(terms, definition.limit));
      // An inherited wait is judged when it is listed. An answer before that could cross with the list.
      if (claim->holding() || claim->inherited) continue;
      if (Problem obstacle = definitions_.obstacle_to(name, terms))
        endings_.refuse(*claim, {0, wire::Code::invalid, "its definition has changed, and " + *obstacle},
                        now);
    }
  }
}

}  // namespace baton::broker

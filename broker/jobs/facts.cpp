#include "broker/jobs/facts.h"

#include <fmt/core.h>

#include "common/base/overloaded.h"

namespace baton::broker {

Facts::Facts(const Limits& limits, Sessions& sessions, Journal& journal)
    : limits_(limits), sessions_(sessions), journal_(journal) {
  for (const auto& [key, record] : all()) {
    index(record);
    last_key_ = key;
  }
}

std::uint64_t Facts::put(FactRecord record) {
  if (record.key == 0) {
    record.key = ++last_key_;
  } else {
    unindex(all().at(record.key));
  }
  const std::uint64_t key = record.key;
  index(record);
  journal_.append(std::move(record));
  return key;
}

void Facts::erase(std::uint64_t key) {
  unindex(all().at(key));
  journal_.append(FactEnded{key});
}

void Facts::index(const FactRecord& record) {
  std::visit(Overloaded{[&](const fact::Defined&) { definitions_[record.name] = record.key; },
                        [&](const fact::Succeeded& job) {
                          successes_[{record.name, job.once_key}] = record.key;
                        },
                        [&](const fact::Superseded& wait) { superseded_.emplace(wait.session, wait.id); },
                        [](const fact::Turn&) {}},
             record.fact);
  if (record.ends != GroupTime{}) by_end_.emplace(record.ends, record.key);
  if (!std::holds_alternative<fact::Defined>(record.fact)) ++sessions_.usage_of(record.user).used.remembered;
}

void Facts::unindex(const FactRecord& record) {
  std::visit(Overloaded{[&](const fact::Defined&) { definitions_.erase(record.name); },
                        [&](const fact::Succeeded& job) {
                          successes_.erase({record.name, job.once_key});
                        },
                        [&](const fact::Superseded& wait) {
                          superseded_.extract({wait.session, wait.id});
                        },
                        [](const fact::Turn&) {}},
             record.fact);
  by_end_.erase({record.ends, record.key});
  if (!std::holds_alternative<fact::Defined>(record.fact)) --sessions_.usage_of(record.user).used.remembered;
}

std::uint64_t Facts::definition_of(const std::string& name) const {
  const auto found = definitions_.find(name);
  return found != definitions_.end() ? found->second : 0;
}

std::uint64_t Facts::success_of(const std::string& name, const std::string& once_key) const {
  const auto found = successes_.find({name, once_key});
  return found != successes_.end() ? found->second : 0;
}

std::optional<Refusal> Facts::refusal_of_more(const Session& session) const {
  if (auto refusal = session.key_usage().refusal_of_remembering()) return refusal;
  if (remembered() < limits_.remembered) return journal_.storage_refusal();
  return Refusal{
      wire::Code::limit,
      fmt::format("the broker remembers its limit of {} successes and grants under a rate: remember "
                  "them for less time, or raise --max-remembered",
                  limits_.remembered)};
}

std::optional<Refusal> Facts::refusal_of_definition() const {
  if (definitions_.size() < limits_.definitions) return std::nullopt;
  return Refusal{wire::Code::limit,
                 fmt::format("the broker may have {} definitions: undefine some, or raise --max-definitions",
                             limits_.definitions)};
}

// After a long outage very many can be due at once.
void Facts::expire_some(GroupTime now) {
  constexpr std::size_t at_once = 256;
  for (std::size_t count = 0; count < at_once && deadline() <= now; ++count) erase(by_end_.begin()->second);
}

}  // namespace baton::broker

#include "broker/jobs/facts.h"

#include <fmt/core.h>

#include "broker/table/entry.h"
#include "common/base/limits.h"
#include "common/base/overloaded.h"

namespace baton::broker {
namespace {

// A client whose session lasts this much longer than its timeout has heard that its wait is over.
constexpr Duration time_to_hear = std::chrono::minutes(10);

// What operators store has limits of its own.
bool counts_as_remembered(const FactRecord& record) {
  return !std::holds_alternative<fact::Defined>(record.fact) &&
         !std::holds_alternative<fact::Paused>(record.fact);
}

}  // namespace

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
  std::visit(
      Overloaded{[&](const fact::Defined&) { definitions_[record.name] = record.key; },
                 [&](const fact::Succeeded& job) {
                   successes_[{record.name, job.once_key}] = record.key;
                 },
                 [&](const fact::Dismissed& wait) { dismissals_.emplace(wait.session, wait.id, record.key); },
                 [&](const fact::Paused&) { pauses_[record.name] = record.key; }, [](const fact::Turn&) {}},
      record.fact);
  if (record.ends != GroupTime{}) by_end_.emplace(record.ends, record.key);
  if (counts_as_remembered(record)) ++sessions_.usage_of(record.user).used.remembered;
}

void Facts::unindex(const FactRecord& record) {
  std::visit(Overloaded{[&](const fact::Defined&) { definitions_.erase(record.name); },
                        [&](const fact::Succeeded& job) {
                          successes_.erase({record.name, job.once_key});
                        },
                        [&](const fact::Dismissed& wait) {
                          dismissals_.erase({wait.session, wait.id, record.key});
                        },
                        [&](const fact::Paused&) { pauses_.erase(record.name); }, [](const fact::Turn&) {}},
             record.fact);
  by_end_.erase({record.ends, record.key});
  if (counts_as_remembered(record)) --sessions_.usage_of(record.user).used.remembered;
}

std::uint64_t Facts::definition_of(const std::string& name) const {
  const auto found = definitions_.find(name);
  return found != definitions_.end() ? found->second : 0;
}

std::uint64_t Facts::success_of(const std::string& name, const std::string& once_key) const {
  const auto found = successes_.find({name, once_key});
  return found != successes_.end() ? found->second : 0;
}

std::uint64_t Facts::pause_of(const std::string& prefix) const {
  const auto found = pauses_.find(prefix);
  return found != pauses_.end() ? found->second : 0;
}

void Facts::dismiss(const Session& session, const Claim& wait, bool revoked, GroupTime now) {
  put({.name = wait.entry->name,
       .fact = fact::Dismissed{session.id(), id_of_wait(wait), revoked},
       .ends = now + session.record().timeout + time_to_hear,
       .user = session.record().key});
}

const fact::Dismissed* Facts::dismissal_of(wire::SessionId session, wire::Id id) const {
  const auto found = dismissals_.lower_bound({session, id, 0});
  if (found == dismissals_.end() || *found > std::tuple(session, id, UINT64_MAX)) return nullptr;
  return &std::get<fact::Dismissed>(all().at(std::get<2>(*found)).fact);
}

std::optional<Refusal> Facts::refusal_of_pause() const {
  if (pauses_.size() < limits::pauses) return std::nullopt;
  return Refusal{
      wire::Code::limit,
      fmt::format("a group may have {} pauses: resume some, or pause a shorter prefix", limits::pauses)};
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

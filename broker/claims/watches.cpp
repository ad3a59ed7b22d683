#include "broker/claims/watches.h"

#include <fmt/core.h>

#include "broker/claims/listing.h"

namespace baton::broker {

void Watches::add(Session& session, const wire::Watch& request) {
  remove(session.id(), request.id);
  if (auto refusal = refusal_of(session, request))
    return sessions_.send(session, Commit::plain, denial(request.id, std::move(*refusal)));
  ++count_;
  by_session_[session.id()][request.id] = request.name;
  by_name_[request.name].emplace(session.id(), request.id);
  due_.emplace(session.id(), request.id);
}

std::optional<Refusal> Watches::refusal_of(const Session& session, const wire::Watch& request) const {
  const auto own = by_session_.find(session.id());
  if ((own != by_session_.end() ? own->second.size() : 0) >= limits_.watches_per_session) {
    return Refusal{wire::Code::limit,
                   fmt::format("a session may have {} watches: end some, or raise --max-watches-per-session",
                               limits_.watches_per_session)};
  }
  if (count_ >= limits_.watches) {
    return Refusal{
        wire::Code::limit,
        fmt::format("the broker may have {} watches: end some, or raise --max-watches", limits_.watches)};
  }
  return refusal_for(wire::Code::invalid, problem_with_name(request.name));
}

void Watches::remove(wire::SessionId session, wire::Id id) {
  const auto own = by_session_.find(session);
  if (own == by_session_.end()) return;
  const auto watch = own->second.extract(id);
  if (watch.empty()) return;
  if (own->second.empty()) by_session_.erase(own);
  --count_;
  std::set<Watcher>& watchers = by_name_.at(watch.mapped());
  watchers.erase({session, id});
  if (watchers.empty()) by_name_.erase(watch.mapped());
  due_.erase({session, id});
  skipped_.erase({session, id});
}

void Watches::remove_all(wire::SessionId session) {
  while (by_session_.contains(session)) remove(session, by_session_.at(session).begin()->first);
}

// Half the room is left for the answers to its requests.
bool Watches::is_behind(const Session& session) const {
  return session.events.size() >= limits::items_in_flight ||
         session.events.bytes() >= limits_.queued_bytes / 2;
}

void Watches::catch_up(const Session& session) {
  if (is_behind(session)) return;
  auto next = skipped_.lower_bound({session.id(), 0});
  while (next != skipped_.end() && next->first == session.id()) due_.insert(skipped_.extract(next++));
}

void Watches::mark(const std::string& name) {
  if (const auto found = by_name_.find(name); found != by_name_.end())
    due_.insert(found->second.begin(), found->second.end());
}

void Watches::send_due(GroupTime now) {
  for (const auto& [session_id, id] : std::exchange(due_, {})) {
    Session& session = sessions_.at(session_id);
    if (is_behind(session)) {
      skipped_.emplace(session_id, id);
      continue;
    }
    wire::Holders event{id};
    const Entry* entry = table_.find(by_session_.at(session_id).at(id));
    const Claim* hold = entry != nullptr ? entry->first_holder : nullptr;
    for (; hold != nullptr && event.holders.size() < limits::holders_watched; hold = hold->next_holder) {
      event.holders.push_back(row_of(*hold, sessions_, now));
    }
    std::sort(event.holders.begin(), event.holders.end(),
              [](const auto& a, const auto& b) { return a.token < b.token; });
    sessions_.send(session, Commit::plain, std::move(event));
  }
}

}  // namespace baton::broker

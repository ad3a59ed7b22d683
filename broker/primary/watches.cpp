#include "broker/primary/watches.h"

#include <fmt/core.h>

#include "broker/primary/queries.h"
#include "common/validate.h"

namespace baton::broker {

void Watches::add(Session& session, const wire::Watch& request) {
  remove(session, request.id);
  wire::Denied denied{request.id, wire::Code::invalid, problem_with_name(request.name)};
  if (session.watches.size() >= context_.limits.watches_per_session) {
    denied = {request.id, wire::Code::limit,
              fmt::format("a session may have {} watches: end some, or raise --max-watches-per-session",
                          context_.limits.watches_per_session)};
  } else if (count_ >= context_.limits.watches) {
    denied = {request.id, wire::Code::limit,
              fmt::format("the broker may have {} watches: end some, or raise --max-watches",
                          context_.limits.watches)};
  }
  if (!denied.text.empty()) return sessions_.send(session, Commit::plain, std::move(denied));
  ++count_;
  session.watches[request.id] = request.name;
  by_name_[request.name].emplace(session.id(), request.id);
  due_.emplace(session.id(), request.id);
}

void Watches::remove(Session& session, wire::Id id) {
  const auto watch = session.watches.extract(id);
  if (watch.empty()) return;
  --count_;
  std::set<Watcher>& watchers = by_name_.at(watch.mapped());
  watchers.erase({session.id(), id});
  if (watchers.empty()) by_name_.erase(watch.mapped());
  due_.erase({session.id(), id});
  session.skipped_watches.erase(id);
}

// Half the room is left for the answers to its requests.
bool Watches::is_behind(const Session& session) const {
  return session.events.size() >= limits::items_in_flight ||
         session.event_bytes >= context_.limits.queued_bytes / 2;
}

void Watches::acknowledged(Session& session) {
  if (session.skipped_watches.empty() || is_behind(session)) return;
  for (const wire::Id id : std::exchange(session.skipped_watches, {})) due_.emplace(session.id(), id);
}

void Watches::mark(const std::string& name) {
  if (const auto found = by_name_.find(name); found != by_name_.end())
    due_.insert(found->second.begin(), found->second.end());
}

void Watches::send_due() {
  for (const auto& [session_id, id] : std::exchange(due_, {})) {
    Session& session = *sessions_.find(session_id);
    if (is_behind(session)) {
      session.skipped_watches.insert(id);
      continue;
    }
    wire::Holders event{id};
    const Entry* entry = table_.find(session.watches.at(id));
    const Claim* hold = entry != nullptr ? entry->first_holder : nullptr;
    for (; hold != nullptr && event.holders.size() < limits::holders_watched; hold = hold->next_holder) {
      event.holders.push_back(row_of(*hold, sessions_, context_.now));
    }
    std::sort(event.holders.begin(), event.holders.end(),
              [](const auto& a, const auto& b) { return a.token < b.token; });
    sessions_.send(session, Commit::plain, std::move(event));
  }
}

}  // namespace baton::broker

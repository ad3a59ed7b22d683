#include "broker/claims/watches.h"

#include <fmt/core.h>

#include "broker/claims/listing.h"

namespace baton::broker {

namespace {

using namespace std::chrono_literals;

// Up to this many watchers hear of every change. More get the latest state, at a pace that leaves nearly all
// of the broker's time to the lock's users.
constexpr std::size_t few_watchers = 16;
constexpr Duration pause_per_watcher = 200us;
constexpr std::size_t rows_per_event = 8;  // So many rows cost as much again as the event.

constexpr std::size_t events_per_turn = 4096;
constexpr std::size_t events_kept_for_absent = 16;

}  // namespace

void Watches::add(Session& session, const wire::Watch& request) {
  remove(session.id(), request.id);
  if (auto refusal = refusal_of(session, request))
    return sessions_.send(session, Commit::plain, denial(request.id, std::move(*refusal)));
  ++count_;
  ++session.key_usage().used.watches;
  by_session_[session.id()][request.id] = request.name;
  by_name_[request.name].watchers.emplace(session.id(), request.id);
  due_.emplace(session.id(), request.id);
}

std::optional<Refusal> Watches::refusal_of(const Session& session, const wire::Watch& request) const {
  const auto own = by_session_.find(session.id());
  if ((own != by_session_.end() ? own->second.size() : 0) >= limits_.watches_per_session) {
    return Refusal{wire::Code::limit,
                   fmt::format("a session may have {} watches: end some, or raise --max-watches-per-session",
                               limits_.watches_per_session)};
  }
  if (auto refusal = session.key_usage().refusal_of_watch()) return refusal;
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
  --sessions_.at(session).key_usage().used.watches;
  Watched& watched = by_name_.at(watch.mapped());
  watched.watchers.erase({session, id});
  if (watched.watchers.empty()) {
    paced_.erase({watched.quiet_until, watch.mapped()});
    by_name_.erase(watch.mapped());
  }
  due_.erase({session, id});
  skipped_.erase({session, id});
}

void Watches::remove_all(wire::SessionId session) {
  while (by_session_.contains(session)) remove(session, by_session_.at(session).begin()->first);
}

// Half the room is left for the answers to its requests.
bool Watches::is_behind(const Session& session) const {
  const bool is_absent = session.events.is_stalled() || !session.route();
  return session.events.size() >= (is_absent ? events_kept_for_absent : limits::items_in_flight) ||
         session.events.bytes() >= limits_.queued_bytes / 2;
}

void Watches::catch_up(const Session& session) {
  if (is_behind(session)) return;
  auto next = skipped_.lower_bound({session.id(), 0});
  while (next != skipped_.end() && next->first == session.id()) due_.insert(skipped_.extract(next++));
}

void Watches::mark(const std::string& name) {
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return;
  const Watched& watched = found->second;
  if (watched.watchers.size() <= few_watchers) {
    due_.insert(watched.watchers.begin(), watched.watchers.end());
  } else {
    paced_.emplace(watched.quiet_until, name);
  }
}

GroupTime Watches::deadline() const {
  if (!due_.empty()) return turn_ + 1us;
  return paced_.empty() ? group_never : paced_.begin()->first;
}

void Watches::release_paced(GroupTime now) {
  while (!paced_.empty() && paced_.begin()->first <= now) {
    const std::string name = std::move(paced_.extract(paced_.begin()).value().second);
    Watched& watched = by_name_.at(name);
    due_.insert(watched.watchers.begin(), watched.watchers.end());
    const Entry* entry = table_.find(name);
    const std::size_t rows =
        std::min<std::size_t>(entry != nullptr ? entry->holders : 0, limits::holders_watched);
    watched.quiet_until = now + pause_per_watcher * static_cast<std::int64_t>(watched.watchers.size() *
                                                                              (1 + rows / rows_per_event));
  }
}

void Watches::send_due(GroupTime now) {
  release_paced(now);
  if (std::exchange(turn_, now) != now) sent_in_turn_ = 0;
  std::map<std::string_view, std::vector<wire::ClaimRow>> rows_by_name;
  auto next = due_.lower_bound(std::exchange(resume_at_, {}));
  for (; !due_.empty() && sent_in_turn_ < events_per_turn; next = due_.erase(next)) {
    if (next == due_.end()) next = due_.begin();
    const auto [session_id, id] = *next;
    Session& session = sessions_.at(session_id);
    if (is_behind(session)) {
      skipped_.insert(*next);
      continue;
    }
    const std::string& name = by_session_.at(session_id).at(id);
    const auto [rows, is_new] = rows_by_name.try_emplace(name);
    if (is_new) rows->second = rows_of(name, now);
    wire::Event event = wire::Holders{id, rows->second};
    sent_in_turn_ += 1 + (weight_of(event) - 1) / rows_per_event;
    sessions_.send(session, Commit::plain, std::move(event));
  }
  if (next != due_.end()) resume_at_ = *next;
}

std::vector<wire::ClaimRow> Watches::rows_of(const std::string& name, GroupTime now) const {
  std::vector<wire::ClaimRow> rows;
  const Entry* entry = table_.find(name);
  const Claim* hold = entry != nullptr ? entry->first_holder : nullptr;
  for (; hold != nullptr && rows.size() < limits::holders_watched; hold = hold->next_holder)
    rows.push_back(row_of(*hold, sessions_, now));
  std::ranges::sort(rows, {}, &wire::ClaimRow::token);
  return rows;
}

}  // namespace baton::broker

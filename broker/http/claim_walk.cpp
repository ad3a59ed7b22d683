#include "broker/http/claim_walk.h"

namespace baton::broker::http {
namespace {

constexpr std::size_t claims_per_piece = 1000;

// A piece of the holders runs on until it can end at one that can be found again, but no further than this.
constexpr std::size_t longest_piece = 10'000;

bool can_be_found(const Claim& hold) { return hold.session != 0 || (hold.details && hold.details->handle); }

}  // namespace

const Session* session_or_null(const Sessions& sessions, wire::SessionId id) {
  const auto [first, end] = sessions.ids_from(id);
  return first != end && *first == id ? &sessions.at(id) : nullptr;
}

bool ClaimWalk::advance(const Entry& entry, const Primary& primary, Effort& effort, const Visit& visit) {
  effort.add(1);
  if (list_ == List::holders) {
    if (!walk_holders(entry, primary, effort, visit)) return false;
    list_ = List::waiters;
  }
  if (!entry.waiters) return true;
  if (list_ == List::waiters) {
    if (!walk_waiters(entry, effort, visit)) return false;
    list_ = List::sleepers;
    from_ = {};
  }
  return walk_sleepers(entry, effort, visit);
}

bool ClaimWalk::walk_holders(const Entry& entry, const Primary& primary, Effort& effort, const Visit& visit) {
  std::size_t count = 0;
  for (const Claim* hold = next_holder(entry, primary); hold != nullptr; hold = hold->next_holder) {
    effort.add(1);
    if (!visit(*hold) || hold->next_holder == nullptr) break;
    if (++count >= claims_per_piece && can_be_found(*hold)) {
      mark_place(*hold);
      return false;
    }
    if (count == longest_piece) return missed_holders_ = true;
  }
  return true;
}

// Any of them may have left by the next turn, so it marks the whole piece.
void ClaimWalk::mark_place(const Claim& last_visited) {
  bookmarks_.clear();
  const Claim* hold = &last_visited;
  for (std::size_t count = 0; count < claims_per_piece; ++count, hold = hold->previous_holder) {
    if (can_be_found(*hold))
      bookmarks_.push_back(
          {hold->session, hold->id, hold->details ? hold->details->handle : Secret{}, hold->key});
  }
}

const Claim* ClaimWalk::next_holder(const Entry& entry, const Primary& primary) {
  if (bookmarks_.empty()) return entry.first_holder;
  for (const auto& [session, id, handle, key] : bookmarks_) {
    const Session* holder = session_or_null(primary.sessions(), session);
    const Claim* hold = holder != nullptr ? holder->claims.find(id) : primary.claims().store().find(handle);
    if (hold != nullptr && hold->key == key && hold->entry == &entry && hold->holding())
      return hold->next_holder;
  }
  missed_holders_ = true;
  return nullptr;
}

bool ClaimWalk::walk_waiters(const Entry& entry, Effort& effort, const Visit& visit) {
  std::vector<Claim*> waits;
  const std::optional<Place> next = append_waits(entry, from_, claims_per_piece, waits);
  effort.add(waits.size());
  from_ = next.value_or(Place{});
  return !std::ranges::all_of(waits, [&visit](const Claim* wait) { return visit(*wait); }) || !next;
}

bool ClaimWalk::walk_sleepers(const Entry& entry, Effort& effort, const Visit& visit) {
  const std::map<std::string, Queue>& sleepers = entry.waiters->sleepers;
  std::size_t count = 0;
  for (auto group = sleepers.lower_bound(condition_); group != sleepers.end(); ++group) {
    const auto& [condition, queue] = *group;
    for (auto at = queue.lower_bound(condition == condition_ ? from_ : Place{}); at != queue.end(); ++at) {
      if (count++ == claims_per_piece) {
        condition_ = condition;
        from_ = at->first;
        return false;
      }
      effort.add(1);
      if (!visit(*at->second)) return true;
    }
  }
  return true;
}

}  // namespace baton::broker::http

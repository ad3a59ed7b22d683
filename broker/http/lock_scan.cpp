#include "broker/http/lock_scan.h"

#include <cstring>
#include <span>

#include "broker/claims/listing.h"
#include "common/base/text.h"

namespace baton::broker::http {
namespace {

constexpr std::size_t locks_shown = 100;
constexpr std::size_t claims_shown = 5;  // Of a name's holds, and of its waits. As many more if they match.
constexpr std::size_t claims_searched = 10'000;  // Likewise.
constexpr std::size_t session_waits_searched = 64;
constexpr std::size_t value_bytes_shown = 128;
constexpr std::size_t slots_shown = 16;

std::string other_name_needed(const Claim& claim, const Session& session) {
  if (!claim.holding()) {
    for (const Claim* part = claim.sibling; part != &claim; part = part->sibling) {
      if (first_wait(*part->entry) != part || !has_room(*part->entry, part->kind)) return part->entry->name;
    }
    return {};
  }
  const std::span waits(session.claims.waits());
  for (const Claim* wait : waits.first(std::min(waits.size(), session_waits_searched))) {
    if (claim.owner != 0 && wait->owner == claim.owner) return wait->entry->name;
  }
  return {};
}

ClaimView view_of(const Claim& claim, const Primary& primary, GroupTime now) {
  ClaimView view{.row = row_of(claim, primary.sessions(), now),
                 .evicted = claim.details && claim.details->evicted};
  if (view.row.value.size() > value_bytes_shown) view.row.value.replace(value_bytes_shown, SIZE_MAX, "…");
  if (view.row.job->slots.size() > slots_shown) {
    view.row.job.edit().slots.resize(slots_shown);
    view.row.job.edit().slots.emplace_back("…");
  }
  if (claim.session == 0) return view;
  const Session& session = primary.sessions().at(claim.session);
  view.waits_for = other_name_needed(claim, session);
  view.row.cycle = primary.claims().nesting().cycle_of(claim);
  if (!claim.holding()) return view;
  if (const Claim* wait = primary.claims().nesting().wait_under(claim))
    view.waits_for_nested = wait->entry->name;
  view.evicted = session.is_evicted();
  view.row.away = !session.route();
  const bool is_silent = now - session.clock.heard() > session.record().timeout / 2;
  if ((view.evicted || view.row.away || is_silent) && session.lease.ends() != group_never) {
    view.lease_left = std::max<Duration>(session.lease.ends() - now, std::chrono::milliseconds(1));
  }
  return view;
}

void add_rules(const Entry& entry, const Claims& claims, GroupTime now, LockView& view) {
  if (entry.holders != 0 && is_counted(entry.first_holder->kind)) view.permits_taken = entry.units;
  if (const wire::Definition* defined = claims.definitions().find(entry.name))
    view.definition = {defined->limit, {}, defined->rate, defined->bounds_queue, defined->max_waiters};
  const Claim* first = first_wait(entry) != nullptr ? first_wait(entry) : entry.first_holder;
  view.rate = claims.definitions().rate_of(entry.name, first != nullptr ? first->job() : nullptr);
  view.next_turn = claims.next_turn(entry, now);
}

void count_waits(const Waiters& waiters, LockView& view) {
  view.waiter_count = waiters.queue.size() + waiters.passed_over.size();
  for (const auto& [condition, sleepers] : waiters.sleepers) {
    view.sleeper_count += sleepers.size();
    if (view.sleeper_count >= claims_searched) return;
  }
}

}  // namespace

LockScan::LockScan(std::string_view filter) : filter_(lower_case(filter)) {}

bool LockScan::read_page(const Primary& primary, GroupTime now) {
  cursor_ = walk_page(primary.table(), cursor_, [&](const Entry& entry) { consider(entry, primary, now); });
  return cursor_ == 0;
}

LockList LockScan::take_list() {
  LockList list{matched_};
  for (auto& [rank, view] : best_) list.locks.push_back(std::move(view));
  return list;
}

void LockScan::consider(const Entry& entry, const Primary& primary, GroupTime now) {
  collect_claims(entry);
  const auto has_label = [&](const Claim* claim) { return matches(*claim, primary.sessions()); };
  if (!filter_.empty() && !matches(entry.name) && std::none_of(holds_.begin(), holds_.end(), has_label) &&
      std::none_of(waits_.begin(), waits_.end(), has_label)) {
    return;
  }
  ++matched_;
  const auto first_since = [](const auto& claims) {
    return claims.empty() ? group_never : claims.front()->since;
  };
  const Rank rank{std::min(first_since(waits_), first_arrival(entry)), first_since(holds_), entry.name_hash};
  if (best_.size() == locks_shown) {
    if (rank >= best_.rbegin()->first) return;
    best_.erase(std::prev(best_.end()));
  }
  LockView view{.name = entry.name,
                .holder_count = entry.holders,
                .holders = views_of(holds_, primary, now),
                .waiters = views_of(waits_, primary, now)};
  if (entry.waiters) count_waits(*entry.waiters, view);
  add_rules(entry, primary.claims(), now, view);
  best_.emplace(rank, std::move(view));
}

void LockScan::collect_claims(const Entry& entry) {
  holds_.clear();
  waits_.clear();
  for (Claim* hold = entry.first_holder; hold != nullptr && holds_.size() < claims_searched;
       hold = hold->next_holder) {
    holds_.push_back(hold);
  }
  std::reverse(holds_.begin(), holds_.end());
  append_waits(entry, {}, filter_.empty() ? claims_shown : claims_searched, waits_);
}

bool LockScan::matches(std::string_view text) {
  if (filter_.empty() || text.size() < filter_.size()) return false;
  lowered_ = text;
  for (char& letter : lowered_)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter | 32) : letter;
  return memmem(lowered_.data(), lowered_.size(), filter_.data(), filter_.size()) != nullptr;
}

bool LockScan::matches(const Claim& claim, const Sessions& sessions) {
  if (claim.session == 0) return claim.details && matches(claim.details->label);
  return matches(sessions.at(claim.session).record().label);
}

std::vector<ClaimView> LockScan::views_of(const std::vector<Claim*>& claims, const Primary& primary,
                                          GroupTime now) {
  std::vector<ClaimView> views;
  for (std::size_t index = 0; index < claims.size() && views.size() < 2 * claims_shown; ++index) {
    const bool found = !filter_.empty() && matches(*claims[index], primary.sessions());
    if (index >= claims_shown && !found) continue;
    ClaimView& view = views.emplace_back(view_of(*claims[index], primary, now));
    view.place = index + 1;
    view.matches = found;
  }
  return views;
}

}  // namespace baton::broker::http

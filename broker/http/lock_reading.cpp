#include "broker/http/lock_reading.h"

#include "broker/claims/listing.h"
#include "broker/http/claim_view.h"

namespace baton::broker::http {
namespace {

constexpr std::size_t claims_in_overview = 5;  // Twice as many with a filter.
constexpr std::size_t claims_on_own_page = 100;
constexpr std::size_t steps_per_view = 20;

std::size_t list_size(const LockQuery& query) {
  if (query.name) return claims_on_own_page;
  return query.filter.empty() ? claims_in_overview : 2 * claims_in_overview;
}

ClaimList list_of(auto& shortlist) {
  ClaimList list{shortlist.paging()};
  for (auto& [rank, row] : shortlist.rows()) list.rows.push_back(std::move(row.view));
  return list;
}

}  // namespace

LockReading::LockReading(std::string name, const LockQuery& query)
    : is_own_page_(query.name),
      filter_(query.filter),
      holders_(list_size(query), query.holders_after),
      waiters_(list_size(query), query.waiters_after),
      sleepers_(list_size(query), query.sleepers_after),
      view_{.name = std::move(name)} {}

bool LockReading::advance(const Primary& primary, GroupTime now, Effort& effort) {
  const Entry* entry = primary.table().find(view_.name);
  if (!forecaster_) add_rules(entry, primary.claims(), now);
  if (entry == nullptr) return true;
  if (!forecaster_) forecaster_.emplace(*entry);
  const bool is_done = walk_.advance(*entry, primary, effort,
                                     [&](const Claim& claim) { return visit(claim, primary, now, effort); });
  for (Shortlist<Row>* list : {&holders_, &waiters_, &sleepers_}) {
    for (auto& [rank, row] : list->rows()) {
      if (row.unread == nullptr) continue;
      row.view = view_of(*std::exchange(row.unread, nullptr), primary, now);
      row.view.place = row.place;
      row.view.matches = row.matches;
      effort.add(steps_per_view);
    }
  }
  if (is_done) add_totals(*entry, primary.claims(), now);
  return is_done;
}

bool LockReading::visit(const Claim& claim, const Primary& primary, GroupTime now, Effort& effort) {
  const Sessions& sessions = primary.sessions();
  if (claim.standing == Standing::sleeping) {
    offer(sleepers_, claim, ++view_.sleeper_count, /*is_notable=*/false, sessions);
    return true;
  }
  if (!claim.holding()) {
    ++waiters_seen_;
    offer(waiters_, claim, waiters_seen_, /*is_notable=*/waiters_seen_ <= claims_in_overview, sessions);
    return !filter_.empty() || !waiters_.has_more();
  }
  const Outlook outlook = outlook_of(claim, sessions, now);
  forecaster_->add(claim, outlook);
  const bool is_troubled = outlook.trouble || outlook.is_over || (claim.details && claim.details->preempted);
  view_.troubled_count += is_troubled ? 1 : 0;
  if (claim.details && !view_.free_items.empty()) {
    for (const std::string& slot : claim.details->slots) view_.free_items.erase(slot);
    effort.add(claim.details->slots.size());
  }
  const std::size_t holders = claim.entry->holders;
  offer(holders_, claim, holders - std::min(holders_seen_++, holders - 1), is_troubled, sessions);
  return true;
}

void LockReading::offer(Shortlist<Row>& list, const Claim& claim, std::size_t place, bool is_notable,
                        const Sessions& sessions) {
  const Match match = filter_.empty() ? Match::none : filter_.match(label_of(claim, sessions));
  if (is_own_page_ && !filter_.empty() && match == Match::none) return;
  const int tier = match == Match::exact   ? 0
                   : match == Match::alike ? 1
                   : is_notable            ? 2
                   : match == Match::part  ? 3
                                           : 4;
  const Rank rank{tier, claim.holding() ? 0 : -claim.priority, claim.since.time_since_epoch().count(),
                  static_cast<std::int64_t>(claim.key)};
  if (Row* row = list.offer(rank)) *row = {&claim, place, match != Match::none};
}

void LockReading::add_rules(const Entry* entry, const Claims& claims, GroupTime now) {
  if (const FactRecord* pause = claims.pauses().over(view_.name)) view_.pause = row_of_pause(*pause, now);
  if (const wire::Definition* defined = claims.definitions().find(view_.name)) {
    view_.definition = {defined->limit, is_own_page_ ? defined->items : wire::Slots{}, defined->rate,
                        defined->bounds_queue, defined->max_waiters};
    view_.free_items = {view_.definition.items.begin(), view_.definition.items.end()};
  }
  const Claim* first = nullptr;
  if (entry != nullptr) first = first_wait(*entry) != nullptr ? first_wait(*entry) : entry->first_holder;
  view_.rate = claims.definitions().rate_of(view_.name, first != nullptr ? first->job() : nullptr);
  if (first != nullptr) view_.kind = entry->holders != 0 ? entry->first_holder->kind : first->kind;
}

void LockReading::add_totals(const Entry& entry, const Claims& claims, GroupTime now) {
  view_.holder_count = entry.holders;
  view_.waiter_count = queue_length(entry);
  if (entry.holders != 0 && is_counted(entry.first_holder->kind)) view_.permits_taken = entry.units;
  view_.missed_holders = walk_.missed_holders();
  view_.next_turn = claims.next_turn(entry, now);
  if (!view_.missed_holders) view_.forecast = forecaster_->forecast(entry, claims, now);
  view_.holders = list_of(holders_);
  view_.waiters = list_of(waiters_);
  view_.sleepers = list_of(sleepers_);
  // With no filter, the walk of the queue stopped at the end of the page.
  if (filter_.empty()) view_.waiters.paging.matched = view_.waiter_count;
}

}  // namespace baton::broker::http

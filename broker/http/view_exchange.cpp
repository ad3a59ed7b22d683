#include "broker/http/view_exchange.h"

namespace baton::broker::http {
namespace {

constexpr std::size_t contended_names_shown = 8;
constexpr std::size_t queues_read_per_turn = 5000;
constexpr std::size_t queries_at_once = 8;

// Viewers with the same query share a list for this long.
constexpr Duration list_lifetime = std::chrono::milliseconds(500);

// After each piece, scanning rests this many times as long as the piece took.
constexpr int scan_rest_factor = 4;

}  // namespace

std::shared_ptr<const Vitals> ViewExchange::vitals(Time asked_at) {
  const std::lock_guard guard(mutex_);
  if (vitals_.at > asked_at) return vitals_.view;
  if (!std::exchange(wants_vitals_, true)) {
    is_asked_ = true;
    wake_loop_.ring();
  }
  return nullptr;
}

bool ViewExchange::has_room_for(const LockQuery& query) {
  const std::lock_guard guard(mutex_);
  return wanted_queries_.size() < queries_at_once || lists_.contains(query);
}

std::shared_ptr<const LockList> ViewExchange::locks(const LockQuery& query, Time asked_at) {
  const std::lock_guard guard(mutex_);
  if (const auto known = lists_.find(query); known != lists_.end()) {
    if (known->second.at == never || known->second.at + list_lifetime > asked_at) return known->second.view;
  }
  lists_[query] = {nullptr, never};
  if (lists_.size() > 4 * queries_at_once) {
    lists_.erase(std::min_element(lists_.begin(), lists_.end(),
                                  [](const auto& a, const auto& b) { return a.second.at < b.second.at; }));
  }
  wanted_queries_.push_back(query);
  is_asked_ = true;
  wake_loop_.ring();
  return nullptr;
}

void ViewExchange::close_seconds(const Replica& replica, Time now) {
  const Primary* primary = replica.primary();
  seconds_.close_seconds(now, replica.tally().counts(), primary != nullptr ? primary->table().waits() : 0);
}

void ViewExchange::answer(const Replica& replica, Time now) {
  if (is_asked_.load(std::memory_order_relaxed) && is_asked_.exchange(false)) {
    const std::lock_guard guard(mutex_);
    if (std::exchange(wants_vitals_, false)) {
      vitals_ = {std::make_shared<Vitals>(read_vitals(replica)), BootClock::now()};
      answers_.ring();
    }
    if (!scan_ && !wanted_queries_.empty()) scan_.emplace(wanted_queries_.front());
  }
  if (deadline() <= now) scan_piece(replica, BootClock::now());
}

Vitals ViewExchange::read_vitals(const Replica& replica) {
  const Tally& tally = replica.tally();
  const GroupTime now = replica.group_time();
  const Primary* primary = replica.primary();
  seek_longest_wait(primary, now);
  return {.now = now,
          .report = replica.self().report(),
          .unready = replica.self().why_unready(),
          .health = replica.self().health(),
          .recovering = primary != nullptr && primary->recovering(),
          .longest_wait = longest_wait_,
          .definitions = primary != nullptr ? primary->claims().definitions().size() : 0,
          .remembered = primary != nullptr ? primary->claims().facts().remembered() : 0,
          .pauses = primary != nullptr ? primary->claims().pauses().list({}, {}, now)
                                       : std::vector<wire::PauseRow>{},
          .history_dropped = tally.chronicle().dropped(),
          .peers = replica.self().peer_views(),
          .counts = tally.counts(),
          .contended = tally.contention().top(contended_names_shown, now),
          .incidents = tally.incidents(),
          .seconds = seconds_.seconds()};
}

// With very many queues, one search spans several questions. It goes backwards, since the last entry fills
// the place of one that leaves.
void ViewExchange::seek_longest_wait(const Primary* primary, GroupTime now) {
  if (primary == nullptr) {
    longest_wait_ = {};
    queues_unread_ = 0;
    return;
  }
  const std::vector<Entry*>& entries = primary->table().contended();
  if (queues_unread_ == 0 || entries.size() <= queues_read_per_turn) {
    queues_unread_ = entries.size();
    first_arrival_ = group_never;
  }
  queues_unread_ = std::min(queues_unread_, entries.size());
  for (std::size_t count = 0; count < queues_read_per_turn && queues_unread_ > 0; ++count) {
    first_arrival_ = std::min(first_arrival_, first_arrival(*entries[--queues_unread_]));
  }
  const Duration found = now - std::min(first_arrival_, now);
  longest_wait_ = queues_unread_ == 0 ? found : std::max(found, longest_wait_);
}

void ViewExchange::scan_piece(const Replica& replica, Time now) {
  const Primary* primary = replica.primary();
  const bool is_done = primary == nullptr || scan_->read_piece(*primary, replica.group_time());
  const Time after = BootClock::now();
  next_piece_at_ = after + scan_rest_factor * (after - now);
  if (!is_done) return;
  auto list = std::make_shared<LockList>(primary != nullptr ? scan_->take_list() : LockList{});
  scan_.reset();
  const std::lock_guard guard(mutex_);
  lists_[wanted_queries_.front()] = {std::move(list), after};
  wanted_queries_.pop_front();
  if (!wanted_queries_.empty()) scan_.emplace(wanted_queries_.front());
  answers_.ring();
}

}  // namespace baton::broker::http

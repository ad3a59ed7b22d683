#include "broker/http/lock_scan.h"

namespace baton::broker::http {

LockScan::LockScan(LockQuery query) : query_(std::move(query)) {
  if (query_.name) {
    readings_.emplace_back(*query_.name, query_);
  } else {
    search_.emplace(query_.filter, query_.locks_after);
  }
}

bool LockScan::read_piece(const Primary& primary, GroupTime now) {
  Effort effort;
  list_.recovering = list_.recovering || primary.recovering();
  if (!find_names(primary, effort) || !read_locks(primary, now, effort)) return false;
  if (!owners_) owners_.emplace(list_.locks);
  return owners_->advance(primary.sessions(), effort);
}

bool LockScan::find_names(const Primary& primary, Effort& effort) {
  if (!search_) return true;
  if (!search_->advance(primary, effort)) return false;
  list_.paging = search_->found().paging();
  for (auto& [rank, name] : search_->found().rows()) readings_.emplace_back(std::move(name), query_);
  search_.reset();
  return true;
}

bool LockScan::read_locks(const Primary& primary, GroupTime now, Effort& effort) {
  while (!readings_.empty() && !effort.is_spent()) {
    if (!readings_.front().advance(primary, now, effort)) continue;
    LockView view = readings_.front().take_view();
    readings_.pop_front();
    const bool is_in_use = view.holder_count + view.waiter_count + view.sleeper_count != 0;
    if (is_in_use || query_.name) list_.locks.push_back(std::move(view));
  }
  return readings_.empty();
}

}  // namespace baton::broker::http

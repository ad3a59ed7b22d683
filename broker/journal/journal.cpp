#include "broker/journal/journal.h"

#include <algorithm>

namespace baton::broker {
namespace {

constexpr std::size_t pending_limit = 500'000;

std::size_t index_of(Commit commit) { return static_cast<std::size_t>(commit); }

}  // namespace

void Journal::append(Change change) {
  if (belongs_in_store(change)) store_.push(change);
  if (!mirrored_) return;
  ++position_;
  unpublished_.push_back(std::move(change));
}

void Journal::defer(Commit commit, std::function<void(GroupTime)> action) {
  // An acknowledgement that is already on its way says nothing about who is primary now.
  if (commit != Commit::plain && slowest_ && unpublished_.empty()) append(Barrier{});
  pending_[index_of(commit)].push_back({position_, store_.last_ticket(), std::move(action)});
}

bool Journal::is_instant(Commit commit) const {
  if (commit == Commit::plain && !sync_) return true;
  return commit != Commit::stored && !slowest_ && pending_[index_of(commit)].empty();
}

void Journal::run_committed(GroupTime now) {
  for (bool again = true; std::exchange(again, false);) {
    for (const Commit commit : {Commit::plain, Commit::mirrored, Commit::stored}) {
      for (auto& queue = pending_[index_of(commit)];
           !queue.empty() && has_committed(commit, queue.front());) {
        const auto action = std::move(queue.front().action);
        queue.pop_front();
        action(now);
        again = true;
      }
    }
  }
}

bool Journal::has_committed(Commit commit, const Pending& pending) const {
  if (commit != Commit::stored) return !slowest_ || slowest_->applied >= pending.position;
  return store_.is_stored(pending.ticket) && (!slowest_ || slowest_->stored >= pending.position);
}

bool Journal::awaits_unpublished() const {
  return std::any_of(pending_.begin(), pending_.end(), [this](const std::deque<Pending>& queue) {
    return !queue.empty() && queue.back().position > position_ - unpublished_.size();
  });
}

bool Journal::is_congested() const {
  return pending_[index_of(Commit::mirrored)].size() + pending_[index_of(Commit::stored)].size() >
         pending_limit;
}

std::optional<Refusal> Journal::storage_refusal() const {
  if (!store_.failure()) return std::nullopt;
  return Refusal{wire::Code::storage, *store_.failure()};
}

void Journal::set_standbys(bool any_listening, std::optional<Progress> slowest) {
  mirrored_ = any_listening;
  slowest_ = slowest;
}

}  // namespace baton::broker

#include "broker/journal/journal.h"

namespace baton::broker {

void Journal::append(Change change) {
  if (belongs_in_store(change)) store_.push(std::move(change));
}

void Journal::after(Commit commit, std::function<void()> action) {
  if (is_instant(commit)) return action();
  awaiting_store_.push_back({store_.last_ticket(), std::move(action)});
}

void Journal::run_committed() {
  while (!awaiting_store_.empty() && store_.is_stored(awaiting_store_.front().ticket)) {
    const auto action = std::move(awaiting_store_.front().action);
    awaiting_store_.pop_front();
    action();
  }
}

}  // namespace baton::broker

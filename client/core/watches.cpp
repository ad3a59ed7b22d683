#include "client/core/watches.h"

namespace baton::client {
namespace {

// A reader that is further behind misses the oldest.
constexpr std::size_t unread_limit = 4096;

}  // namespace

Id Watches::add(std::string name) {
  const Id id = context_.next_id();
  watches_[id].name = name;
  session_.want();
  session_.send(wire::Watch{id, std::move(name)});
  context_.succeed(id);
  return id;
}

void Watches::remove(Id watch) {
  auto removed = watches_.extract(watch);
  if (removed.empty()) return;
  serve(watch, removed.mapped(), true);
  session_.send(wire::Unwatch{watch});
}

Id Watches::next(Id watch, std::optional<Duration> timeout) {
  const Id call = context_.next_id();
  Watch& watched = watches_.at(watch);
  if (watched.reader != 0) {
    context_.fail(call,
                  {ErrorCode::invalid_argument, "another thread is reading this watch: give each its own"});
    return call;
  }
  watched.reader = call;
  if (timeout) deadlines_.set(watch, watched.timeout_at, context_.now + std::max(*timeout, Duration{}));
  serve(watch, watched, false);
  return call;
}

void Watches::cancel(Id call) {
  for (auto& [id, watch] : watches_) {
    if (watch.reader == call) serve(id, watch, true);
  }
}

void Watches::receive(const wire::Holders& event) {
  const auto found = watches_.find(event.id);
  if (found == watches_.end()) return;
  Watch& watch = found->second;
  // A renewal is no change, and nor is the same state from a new epoch.
  std::vector<std::pair<wire::Token, bool>> holders;
  holders.reserve(event.holders.size());
  for (const wire::ClaimRow& holder : event.holders) holders.emplace_back(holder.token, holder.shared);
  if (std::exchange(watch.latest, holders) == holders) return;
  if (watch.changes.size() == unread_limit) watch.changes.pop_front();
  watch.changes.push_back(event.holders);
  serve(event.id, watch, false);
}

void Watches::receive(const wire::Denied& denied) {
  const auto found = watches_.find(denied.id);
  if (found == watches_.end()) return;
  found->second.error = error_for(denied.code, denied.text);
  serve(denied.id, found->second, false);
}

void Watches::epoch_began() {
  for (const auto& [id, watch] : watches_) {
    if (!watch.error) session_.send(wire::Watch{id, watch.name});
  }
}

void Watches::fail_all(const Error& error) {
  for (auto& [id, watch] : watches_) {
    watch.error = error;
    serve(id, watch, false);
  }
}

void Watches::advance() {
  while (deadline() <= context_.now) serve(deadlines_.first_id(), watches_.at(deadlines_.first_id()), true);
}

void Watches::serve(Id id, Watch& watch, bool give_up) {
  if (watch.reader == 0 || (watch.changes.empty() && !watch.error && !give_up)) return;
  deadlines_.set(id, watch.timeout_at, never);
  Outcome& outcome = context_.output.outcomes.emplace_back(Outcome{std::exchange(watch.reader, 0)});
  if (watch.changes.empty()) {
    outcome.error = watch.error;
    return;
  }
  outcome.replies.emplace_back(wire::Listing{.locks = {{watch.name, std::move(watch.changes.front())}}});
  watch.changes.pop_front();
}

}  // namespace baton::client

#include "client/src/recollections.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"

namespace baton::detail {
namespace {

using std::chrono::floor;
using std::chrono::milliseconds;
using wire::HistoryEntry;

// An overloaded broker notes a gap with each batch.
constexpr Duration gaps_joined_within = std::chrono::seconds(2);

auto identity_of(const HistoryEntry& entry) { return std::tie(entry.token, entry.name); }

void add_gaps(const std::string& broker, std::vector<HistoryEntry> entries, std::vector<HistoryGap>& gaps) {
  std::ranges::sort(entries, {}, [](const HistoryEntry& gap) { return std::tie(gap.detail, gap.began); });
  for (const HistoryEntry& entry : entries) {
    HistoryGap gap{broker, WallTime(entry.began), WallTime(entry.began + entry.lasted),
                   printable(entry.detail)};
    HistoryGap* before = gaps.empty() ? nullptr : &gaps.back();
    if (before != nullptr && before->broker == broker && before->why == gap.why &&
        gap.from <= before->until + gaps_joined_within) {
      before->until = std::max(before->until, gap.until);
    } else {
      gaps.push_back(std::move(gap));
    }
  }
}

// Around a failover two members may each see a hold end. The first is nearer the truth. Only the member
// that made the grant knows of the wait before it.
std::vector<PastHold> holds_in(std::vector<HistoryEntry> entries, bool is_whole) {
  std::ranges::sort(entries, {}, [](const HistoryEntry& entry) {
    return std::tuple_cat(identity_of(entry), std::tuple(entry.type, entry.began + entry.lasted));
  });
  std::vector<PastHold> holds;
  for (auto first = entries.begin(), next = first; first != entries.end(); first = next) {
    Duration waited = first->waited;
    for (; next != entries.end() && identity_of(*next) == identity_of(*first); ++next)
      waited = std::max(waited, next->waited);
    if (first->type != HistoryEntry::Kind::hold) continue;
    holds.push_back({std::move(first->name),
                     std::move(first->label),
                     std::move(first->key),
                     first->shared ? Mode::shared : Mode::exclusive,
                     first->token,
                     std::move(first->slots),
                     WallTime(first->began),
                     {},
                     floor<milliseconds>(first->lasted),
                     static_cast<HoldEnd>(first->cause)});
    // Only a very short wait leaves no entry of its own.
    if (waited >= Duration{} || is_whole)
      holds.back().waited = floor<milliseconds>(std::max(waited, Duration{}));
  }
  std::ranges::stable_sort(holds, {}, &PastHold::granted_at);
  return holds;
}

// A copied data folder brings its original's entries along.
std::vector<PastAction> actions_in(const std::vector<HistoryEntry>& entries) {
  std::vector<PastAction> actions;
  actions.reserve(entries.size());
  for (const HistoryEntry& entry : entries)
    actions.push_back({WallTime(entry.began), printable(entry.action), entry.name, entry.label, entry.key,
                       printable(entry.detail)});
  const auto identity = [](const PastAction& one) {
    return std::tie(one.at, one.action, one.name, one.detail);
  };
  std::ranges::sort(actions, {}, identity);
  const auto is_same = [&](const PastAction& a, const PastAction& b) { return identity(a) == identity(b); };
  actions.erase(std::unique(actions.begin(), actions.end(), is_same), actions.end());
  return actions;
}

// Returns whether it dropped any.
bool keep_last(History& history, std::size_t count) {
  auto hold = history.holds.begin();
  auto action = history.actions.begin();
  const std::size_t total = history.holds.size() + history.actions.size();
  for (std::size_t left = total; left > count; --left) {
    if (action == history.actions.end() || (hold != history.holds.end() && hold->granted_at <= action->at)) {
      ++hold;
    } else {
      ++action;
    }
  }
  history.holds.erase(history.holds.begin(), hold);
  history.actions.erase(history.actions.begin(), action);
  return total > count;
}

}  // namespace

History merged(Recollections recollections) {
  History history{.notes = std::move(recollections.notes)};
  std::vector<HistoryEntry> holds;
  std::vector<HistoryEntry> actions;
  for (auto& [address, entries] : recollections.members) {
    std::vector<HistoryEntry> gaps;
    for (HistoryEntry& entry : entries) {
      using enum HistoryEntry::Kind;
      if (entry.type <= gap)
        (entry.type == gap ? gaps : entry.type == action ? actions : holds).push_back(std::move(entry));
    }
    add_gaps(address, std::move(gaps), history.gaps);
  }
  std::ranges::stable_sort(history.gaps, {}, &HistoryGap::from);
  history.holds = holds_in(std::move(holds), recollections.is_whole && !recollections.is_cut);
  history.actions = actions_in(actions);
  if (keep_last(history, recollections.last) || recollections.is_cut)
    history.notes.push_back(
        fmt::format("only the last {} entries are shown: ask for more, or for fewer names or less time",
                    recollections.last));
  return history;
}

}  // namespace baton::detail

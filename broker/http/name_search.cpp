#include "broker/http/name_search.h"

#include "broker/claims/listing.h"

namespace baton::broker::http {
namespace {

constexpr std::size_t names_per_page = 100;

}  // namespace

NameSearch::NameSearch(std::string_view filter, Rank after)
    : filter_(filter), found_(names_per_page, after) {}

bool NameSearch::advance(const Primary& primary, Effort& effort) {
  while (!effort.is_spent()) {
    if (!unfinished_.empty()) {
      auto& [name, candidate] = unfinished_.back();
      const Entry* entry = primary.table().find(name);
      if (entry == nullptr || consider(*entry, candidate, primary, effort)) unfinished_.pop_back();
      continue;
    }
    if (next_slice_ == LockTable::slice_count) return true;
    primary.table().for_each_entry(next_slice_++, [&](const Entry& entry) {
      Candidate candidate;
      if (effort.is_spent() || !consider(entry, candidate, primary, effort))
        unfinished_.emplace_back(entry.name, std::move(candidate));
    });
  }
  return false;
}

// Returns whether it has finished with this name.
bool NameSearch::consider(const Entry& entry, Candidate& candidate, const Primary& primary, Effort& effort) {
  const auto visit = [&](const Claim& claim) { return note(claim, candidate, primary.sessions()); };
  if (!candidate.walk.advance(entry, primary, effort, std::ref(visit))) return false;
  const Match by_name = filter_.match(entry.name);
  if (!filter_.empty() && std::min(by_name, candidate.by_label) == Match::none) return true;
  // Where a name and a label match equally well, the name goes first.
  const int closeness = std::min(2 * static_cast<int>(by_name), 2 * static_cast<int>(candidate.by_label) + 1);
  const Rank rank{std::min(closeness, 2 * static_cast<int>(Match::part)),
                  std::min(candidate.first_wait, first_arrival(entry)).time_since_epoch().count(),
                  candidate.first_hold.time_since_epoch().count(),
                  static_cast<std::int64_t>(candidate.lowest_key)};
  if (std::string* name = found_.offer(rank)) *name = entry.name;
  return true;
}

bool NameSearch::note(const Claim& claim, Candidate& candidate, const Sessions& sessions) {
  candidate.lowest_key = std::min(candidate.lowest_key, claim.key);
  if (claim.standing != Standing::sleeping) {
    GroupTime& first = claim.holding() ? candidate.first_hold : candidate.first_wait;
    first = std::min(first, claim.since);
  }
  if (filter_.empty()) return claim.holding();
  candidate.by_label = std::min(candidate.by_label, filter_.match(label_of(claim, sessions)));
  return true;
}

}  // namespace baton::broker::http

#include "broker/table/entry.h"

#include <algorithm>

namespace baton::broker {

bool has_mixed_holders(const Entry& entry) {
  for (const Claim* holder = entry.first_holder; holder != nullptr; holder = holder->next_holder) {
    if (!are_alike(holder->kind, entry.first_holder->kind)) return true;
  }
  return false;
}

std::vector<Claim*> holders_of(const Entry& entry) {
  std::vector<Claim*> holders;
  for (Claim* holder = entry.first_holder; holder != nullptr; holder = holder->next_holder) {
    holders.push_back(holder);
  }
  std::reverse(holders.begin(), holders.end());
  return holders;
}

std::optional<GroupTime> append_waits(const Entry& entry, GroupTime from, std::size_t count,
                                      std::vector<Claim*>& into) {
  if (!entry.waiters) return std::nullopt;
  const Queue& queue = entry.waiters->queue;
  const Queue& passed_over = entry.waiters->passed_over;
  auto present = queue.lower_bound({from, 0});
  auto absent = passed_over.lower_bound({from, 0});
  for (std::size_t taken = 0; present != queue.end() || absent != passed_over.end(); ++taken) {
    const bool is_present =
        absent == passed_over.end() || (present != queue.end() && present->first < absent->first);
    const auto& [place, wait] = *(is_present ? present : absent)++;
    if (taken >= count && place.first != from) return place.first;
    from = place.first;
    into.push_back(wait);
  }
  return std::nullopt;
}

std::vector<Claim*> claims_of(const Entry& entry) {
  std::vector<Claim*> claims = holders_of(entry);
  append_waits(entry, GroupTime::min(), SIZE_MAX, claims);
  return claims;
}

}  // namespace baton::broker

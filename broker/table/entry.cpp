#include "broker/table/entry.h"

#include <algorithm>

namespace baton::broker {

bool has_mixed_holders(const Entry& entry) {
  for (const Claim* holder = entry.first_holder; holder != nullptr; holder = holder->next_holder) {
    if (holder->kind != entry.first_holder->kind) return true;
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

std::vector<Claim*> claims_of(const Entry& entry) {
  std::vector<Claim*> claims = holders_of(entry);
  if (!entry.waiters) return claims;
  std::vector<std::pair<Place, Claim*>> waits;
  const Queue& queue = entry.waiters->queue;
  const Queue& passed_over = entry.waiters->passed_over;
  std::merge(queue.begin(), queue.end(), passed_over.begin(), passed_over.end(), std::back_inserter(waits));
  for (const auto& [place, wait] : waits) claims.push_back(wait);
  return claims;
}

}  // namespace baton::broker

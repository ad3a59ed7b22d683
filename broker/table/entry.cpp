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
  const Queue& passed_over = entry.waiters->passed_over;
  auto absent = passed_over.begin();
  for (const auto& [place, wait] : entry.waiters->queue) {
    for (; absent != passed_over.end() && absent->first < place; ++absent) claims.push_back(absent->second);
    claims.push_back(wait);
  }
  for (; absent != passed_over.end(); ++absent) claims.push_back(absent->second);
  return claims;
}

}  // namespace baton::broker

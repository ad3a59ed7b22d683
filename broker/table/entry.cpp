#include "broker/table/entry.h"

#include <algorithm>
#include <utility>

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

std::optional<Place> append_waits(const Entry& entry, Place from, std::size_t count,
                                  std::vector<Claim*>& into) {
  if (!entry.waiters) return std::nullopt;
  const Queue& queue = entry.waiters->queue;
  const Queue& passed_over = entry.waiters->passed_over;
  auto present = queue.lower_bound(from);
  auto absent = passed_over.lower_bound(from);
  for (std::size_t taken = 0; present != queue.end() || absent != passed_over.end(); ++taken) {
    const bool is_present =
        absent == passed_over.end() || (present != queue.end() && present->first < absent->first);
    const auto& [place, wait] = *(is_present ? present : absent)++;
    const Place without_key{place.deference, place.arrival};
    if (std::exchange(from, without_key) != without_key && taken >= count) return from;
    into.push_back(wait);
  }
  return std::nullopt;
}

std::vector<Claim*> claims_of(const Entry& entry) {
  std::vector<Claim*> claims = holders_of(entry);
  append_waits(entry, {}, SIZE_MAX, claims);
  return claims;
}

std::vector<Claim*> sleepers_of(const Entry& entry) {
  std::vector<Claim*> claims;
  if (!entry.waiters) return claims;
  for (const auto& [condition, sleepers] : entry.waiters->sleepers) {
    for (const auto& [place, sleeper] : sleepers) claims.push_back(sleeper);
  }
  return claims;
}

GroupTime first_arrival(const Entry& entry) {
  GroupTime first = group_never;
  if (!entry.waiters) return first;
  const Queue& queue = entry.waiters->queue;
  for (auto wait = queue.begin(); wait != queue.end();
       wait = queue.lower_bound({wait->first.deference, group_never})) {
    first = std::min(first, wait->first.arrival);
  }
  return first;
}

}  // namespace baton::broker

#include "broker/table/lock_table.h"

#include <algorithm>
#include <utility>

#include "common/invariant.h"

namespace baton::broker {
namespace {

std::uint16_t shard_of(const std::string& name) {
  return static_cast<std::uint16_t>(std::hash<std::string>{}(name) % LockTable::shard_count);
}

bool has_queue(const Entry& entry) { return entry.waiters && !entry.waiters->queue.empty(); }

bool is_unused(const Entry& entry) {
  return entry.first_holder == nullptr && !has_queue(entry) &&
         (!entry.waiters || entry.waiters->passed_over.empty());
}

Queue& queue_of(const Claim& wait) {
  Waiters& waiters = *wait.entry->waiters;
  return wait.standing == Standing::passed_over ? waiters.passed_over : waiters.queue;
}

void take_place(Claim& wait) {
  Queue& queue = queue_of(wait);
  wait.place = queue.emplace_hint(queue.end(), Place{wait.since, wait.key}, &wait);
}

}  // namespace

bool LockTable::try_hold(Claim& claim, const std::string& name) {
  Entry& entry = entry_for(name);
  if (entry.first_holder != nullptr || has_queue(entry)) return false;
  add_holder(claim, entry);
  return true;
}

void LockTable::restore_hold(Claim& claim, const std::string& name) { add_holder(claim, entry_for(name)); }

void LockTable::enqueue(Claim& claim, const std::string& name) {
  BATON_INVARIANT(!claim.holding());
  Entry& entry = entry_for(name);
  if (!entry.waiters) entry.waiters = std::make_unique<Waiters>();
  claim.entry = &entry;
  take_place(claim);
  ++waits_;
  note_change(entry);
}

void LockTable::set_standing(Claim& wait, Standing standing) {
  BATON_INVARIANT(!wait.holding() && standing != Standing::holding);
  queue_of(wait).erase(wait.place);
  wait.standing = standing;
  take_place(wait);
  note_change(*wait.entry);
}

void LockTable::remove(Claim& claim) {
  if (claim.entry == nullptr) return;
  Entry& entry = *claim.entry;
  if (claim.holding()) {
    (claim.previous_holder != nullptr ? claim.previous_holder->next_holder : entry.first_holder) =
        claim.next_holder;
    if (claim.next_holder != nullptr) claim.next_holder->previous_holder = claim.previous_holder;
    --holds_;
  } else {
    queue_of(claim).erase(claim.place);
    --waits_;
  }
  claim.entry = nullptr;
  note_change(entry);
}

Claim* LockTable::grant_next() {
  for (; !changed_.empty(); changed_.pop_front()) {
    Entry& entry = *changed_.front();
    if (has_queue(entry) && entry.first_holder == nullptr) {
      Claim& head = *entry.waiters->queue.begin()->second;
      if (head.standing == Standing::waiting) {
        entry.waiters->queue.erase(head.place);
        --waits_;
        add_holder(head, entry);
        return &head;
      }
    }
    entry.changed = false;
    if (is_unused(entry)) spare_entries_.keep(shards_[entry.shard].extract(*entry.name));
  }
  return nullptr;
}

const Entry* LockTable::find(const std::string& name) const {
  const auto& shard = shards_[shard_of(name)];
  const auto found = shard.find(name);
  return found == shard.end() ? nullptr : &found->second;
}

std::size_t LockTable::for_each_entry(std::size_t shard,
                                      const std::function<void(const Entry&)>& visit) const {
  for (const auto& [name, entry] : shards_[shard]) visit(entry);
  return shards_[shard].size();
}

Entry& LockTable::entry_for(const std::string& name) {
  const std::uint16_t shard = shard_of(name);
  auto& [key, entry] = *spare_entries_.insert(shards_[shard], name);
  entry.name = &key;
  entry.shard = shard;
  return entry;
}

void LockTable::add_holder(Claim& claim, Entry& entry) {
  claim.standing = Standing::holding;
  claim.entry = &entry;
  claim.next_holder = std::exchange(entry.first_holder, &claim);
  if (claim.next_holder != nullptr) claim.next_holder->previous_holder = &claim;
  ++holds_;
}

void LockTable::note_change(Entry& entry) {
  if (!std::exchange(entry.changed, true)) changed_.push_back(&entry);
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
  const auto& [queue, passed_over] = *entry.waiters;
  std::merge(queue.begin(), queue.end(), passed_over.begin(), passed_over.end(), std::back_inserter(waits));
  for (const auto& [place, wait] : waits) claims.push_back(wait);
  return claims;
}

}  // namespace baton::broker

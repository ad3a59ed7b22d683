#include "broker/table/lock_table.h"

#include <algorithm>
#include <utility>

#include "common/base/invariant.h"

namespace baton::broker {
namespace {

std::uint32_t hash_of_name(const std::string& name) {
  return static_cast<std::uint32_t>(std::hash<std::string>{}(name));
}

bool is_unused(const Entry& entry) {
  const Waiters* waiters = entry.waiters.get();
  return entry.holders == 0 &&
         (waiters == nullptr ||
          (waiters->queue.empty() && waiters->passed_over.empty() && waiters->sleepers.empty()));
}

bool is_in_line(Standing standing) { return standing == Standing::waiting || standing == Standing::away; }

Queue& queue_of(const Claim& wait) {
  Waiters& waiters = *wait.entry->waiters;
  if (wait.standing == Standing::sleeping) return waiters.sleepers[wait.details->condition];
  return wait.standing == Standing::passed_over ? waiters.passed_over : waiters.queue;
}

void take_place(Claim& wait) {
  Queue& queue = queue_of(wait);
  wait.place = queue.emplace_hint(queue.end(), wait.place_in_order(), &wait);
}

void leave_place(Claim& wait) {
  Queue& queue = queue_of(wait);
  queue.erase(wait.place);
  if (wait.standing == Standing::sleeping && queue.empty())
    wait.entry->waiters->sleepers.erase(wait.details->condition);
}

// All queues share one order, so the first wait of all is first in each of its own, and no two wait for
// each other.
bool has_turn(const Claim& wait) {
  return all_parts(wait, [](const Claim& part) {
    return first_wait(*part.entry) == &part && part.standing == Standing::waiting &&
           has_room(*part.entry, part.kind);
  });
}

}  // namespace

bool LockTable::try_hold(Claim& claim, const std::string& name) {
  Entry& entry = entry_for(name);
  const Claim* first = first_wait(entry);
  if (!has_room(entry, claim.kind) || (first != nullptr && first->priority >= claim.priority)) return false;
  add_holder(claim, entry);
  return true;
}

void LockTable::restore_hold(Claim& claim, const std::string& name) {
  add_holder(claim, entry_for(name));
  claim.waited = Duration(-1);
}

void LockTable::enqueue(Claim& claim, const std::string& name) {
  BATON_INVARIANT(!claim.holding());
  Entry& entry = entry_for(name);
  if (!entry.waiters) {
    entry.waiters = std::make_unique<Waiters>();
    entry.waiters->index = contended_.size();
    contended_.push_back(&entry);
  }
  claim.entry = &entry;
  take_place(claim);
  ++waits_;
  note_change(entry);
}

void LockTable::set_standing(Claim& wait, Standing standing, GroupTime since) {
  BATON_INVARIANT(!wait.holding() && standing != Standing::holding);
  const bool moves = since != wait.since || !is_in_line(standing) || !is_in_line(wait.standing);
  if (moves) leave_place(wait);
  wait.standing = standing;
  wait.since = since;
  if (moves) take_place(wait);
  note_change(*wait.entry);
}

void LockTable::set_kind(Claim& claim, Kind kind) {
  BATON_INVARIANT(kind.units == claim.kind.units);
  if (std::exchange(claim.kind, kind) == kind) return;
  claim.entry->mixed = claim.entry->holders > 1;
  note_change(*claim.entry);
}

void LockTable::remove(Claim& claim) {
  if (claim.entry == nullptr) return;
  Entry& entry = *claim.entry;
  if (claim.holding()) {
    (claim.previous_holder != nullptr ? claim.previous_holder->next_holder : entry.first_holder) =
        claim.next_holder;
    if (claim.next_holder != nullptr) claim.next_holder->previous_holder = claim.previous_holder;
    --entry.holders;
    entry.units -= claim.kind.units;
    --holds_;
  } else {
    leave_place(claim);
    Claim* before = &claim;
    while (before->sibling != &claim) before = before->sibling;
    before->sibling = claim.sibling;
    --waits_;
  }
  claim.entry = nullptr;
  // An entry that is among the changed ones is erased by the grant pass.
  if (entry.changed || !is_unused(entry)) return note_change(entry);
  erase(entry);
}

Claim* LockTable::next_in_turn() {
  for (; !changed_.empty(); changed_.pop_front()) {
    Entry& entry = *changed_.front();
    if (entry.mixed) entry.mixed = has_mixed_holders(entry);
    if (Claim* head = first_wait(entry); head != nullptr && has_turn(*head)) return head;
    entry.changed = false;
    if (is_unused(entry)) erase(entry);
  }
  return nullptr;
}

void LockTable::hold(Claim& wait) {
  for (Claim* part = &wait; !part->holding(); part = part->sibling) {
    leave_place(*part);
    --waits_;
    add_holder(*part, *part->entry);
    note_change(*part->entry);
  }
}

void LockTable::put_off(Claim& wait) {
  BATON_INVARIANT(wait.entry == changed_.front());
  wait.entry->changed = false;
  changed_.pop_front();
}

void LockTable::look_again(const std::string& name) {
  if (Entry* entry = find(name, hash_of_name(name))) note_change(*entry);
}

const Entry* LockTable::find(const std::string& name) const { return find(name, hash_of_name(name)); }

Entry* LockTable::find(const std::string& name, std::uint32_t hash) const {
  return entries_.find(hash,
                       [&](const Entry& entry) { return entry.name_hash == hash && entry.name == name; });
}

void LockTable::for_each_entry(std::size_t slice, const std::function<void(const Entry&)>& visit) const {
  entries_.for_each_in_slice(slice, visit);
}

Entry& LockTable::entry_for(const std::string& name) {
  const std::uint32_t hash = hash_of_name(name);
  if (Entry* known = find(name, hash)) return *known;
  std::unique_ptr<Entry> entry = spare_entries_.take();
  entry->name = name;
  entry->name_hash = hash;
  return entries_.insert(std::move(entry));
}

void LockTable::erase(Entry& entry) {
  if (entry.waiters) {
    contended_.back()->waiters->index = entry.waiters->index;
    contended_[entry.waiters->index] = contended_.back();
    contended_.pop_back();
    entry.waiters.reset();
  }
  entry.mixed = false;
  spare_entries_.keep(entries_.extract(entry));
}

void LockTable::add_holder(Claim& claim, Entry& entry) {
  claim.standing = Standing::holding;
  claim.entry = &entry;
  claim.next_holder = std::exchange(entry.first_holder, &claim);
  if (claim.next_holder != nullptr) {
    claim.next_holder->previous_holder = &claim;
    entry.mixed = entry.mixed || !are_alike(claim.next_holder->kind, claim.kind);
  }
  ++entry.holders;
  entry.units += claim.kind.units;
  ++holds_;
}

void LockTable::note_change(Entry& entry) {
  if (!std::exchange(entry.changed, true)) changed_.push_back(&entry);
}

}  // namespace baton::broker

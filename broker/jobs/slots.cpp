#include "broker/jobs/slots.h"

#include <charconv>

namespace baton::broker {

std::optional<std::uint32_t> number_of_slot(const std::string& slot) {
  std::uint32_t number = 0;
  const char* end = slot.data() + slot.size();
  const auto [rest, error] = std::from_chars(slot.data(), end, number);
  return error == std::errc() && rest == end ? std::optional(number) : std::nullopt;
}

bool Slots::are_known(const std::string& name) const {
  const auto pool = pools_.find(name);
  return pool == pools_.end() || pool->second.unlisted.empty();
}

bool Slots::are_known(const Claim& wait) const {
  return !is_counted(wait.kind) ||
         all_parts(wait, [this](const Claim& part) { return are_known(part.entry->name); });
}

std::string Slots::lowest_free_number(Pool& pool) {
  for (;;) {
    const std::uint32_t number =
        pool.freed.empty() ? pool.next_number++ : pool.freed.extract(pool.freed.begin()).value();
    if (std::string slot = std::to_string(number); !pool.taken.contains(slot)) return slot;
  }
}

wire::Slots Slots::lowest_free(Pool& pool, const Claim& hold) const {
  wire::Slots slots;
  const wire::Definition* definition = definitions_.find(hold.entry->name);
  if (definition == nullptr || definition->items.empty()) {
    while (slots.size() < hold.kind.units) slots.push_back(lowest_free_number(pool));
    return slots;
  }
  for (const std::string& item : definition->items) {
    if (!pool.taken.contains(item)) slots.push_back(item);
    if (slots.size() == hold.kind.units) return slots;
  }
  return {};  // Only a hold from before the pool shrank can find too few.
}

void Slots::take(Claim& hold) {
  Pool& pool = pools_[hold.entry->name];
  wire::Slots& slots = hold.detailed().slots = lowest_free(pool, hold);
  pool.taken.insert(slots.begin(), slots.end());
}

void Slots::restore(Claim& hold, const wire::Slots& slots) {
  release(hold);
  const auto is_valid = [](const std::string& slot) { return slot.size() <= limits::item_bytes; };
  if (slots.size() != hold.kind.units || !std::ranges::all_of(slots, is_valid)) return note_lack(hold);
  hold.detailed().slots = slots;
  pools_[hold.entry->name].taken.insert(slots.begin(), slots.end());
}

void Slots::note_lack(Claim& hold) {
  Pool& pool = pools_[hold.entry->name];
  pool.lacking[hold.key] = &hold;
  if (hold.inherited && hold.session != 0) {
    pool.unlisted.insert(hold.key);
  } else {
    pool.unlisted.erase(hold.key);
  }
  to_fill_.insert(hold.entry->name);
}

void Slots::release(Claim& hold) {
  const auto found = pools_.find(hold.entry->name);
  if (found == pools_.end()) return;
  Pool& pool = found->second;
  for (const std::string& slot : std::exchange(hold.detailed().slots, {})) {
    pool.taken.extract(slot);
    if (const auto number = number_of_slot(slot); number && *number < pool.next_number)
      pool.freed.insert(*number);
  }
  pool.lacking.erase(hold.key);
  if (pool.unlisted.erase(hold.key) != 0) to_fill_.insert(found->first);
  if (pool.taken.empty() && pool.lacking.empty()) pools_.erase(found);
}

void Slots::redefined(const std::string& name) {
  if (pools_.contains(name)) to_fill_.insert(name);
}

std::vector<Claim*> Slots::fill() {
  std::vector<Claim*> filled;
  for (const std::string& name : std::exchange(to_fill_, {})) {
    if (!are_known(name)) continue;
    table_.look_again(name);
    const auto pool = pools_.find(name);
    if (pool == pools_.end()) continue;
    std::erase_if(pool->second.lacking, [&](const auto& lacking) {
      take(*lacking.second);
      if (lacking.second->details->slots.empty()) return false;
      filled.push_back(lacking.second);
      return true;
    });
  }
  return filled;
}

}  // namespace baton::broker

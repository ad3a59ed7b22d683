#include "broker/tally/chronicle.h"

#include <utility>

namespace baton::broker {

wire::HistoryEntry entry_for(const Claim& hold, std::string_view label, std::string_view key,
                             wire::Cause cause, GroupTime now) {
  return {.began = hold.since.time_since_epoch(),
          .lasted = std::max(now - hold.since, Duration{}),
          .name = hold.entry->name,
          .label = std::string(label),
          .token = hold.token,
          .waited = hold.waited,
          .cause = cause,
          .shared = hold.kind.mode == Mode::shared,
          .slots = hold.details ? hold.details->slots : wire::Slots{},
          .key = std::string(key)};
}

std::size_t memory_of(const wire::HistoryEntry& entry) {
  std::size_t bytes =
      sizeof entry + entry.name.size() + entry.label.size() + entry.key.size() + entry.detail.size();
  for (const std::string& slot : entry.slots) bytes += sizeof(std::string) + slot.size();
  return bytes;
}

// A short job that started late is worth keeping, unless it is one of very many in a long queue.
Tier Chronicle::choose_tier(Duration waited, Duration held, wire::Cause cause, GroupTime now) {
  constexpr std::size_t late_per_second = 10;
  if (now >= second_ends_) {
    second_ends_ = now + std::chrono::seconds(1);
    brief_this_second_ = late_this_second_ = 0;
  }
  if (held >= brief || cause != wire::Cause::released) return Tier::notable;
  return waited >= brief && late_this_second_++ < late_per_second ? Tier::notable : Tier::brief;
}

bool Chronicle::admits(Tier tier, GroupTime now) {
  has_news_ = true;
  Shelf& shelf = shelf_of(tier);
  const bool has_room = tier == Tier::brief
                            ? shelf.bytes < bytes_of_brief && brief_this_second_++ < brief_per_second
                            : shelf.bytes < bytes_per_tier;
  if (has_room) return true;
  if (shelf.dropped++ == 0) shelf.first_drop = now;
  shelf.last_drop = now;
  ++dropped_;
  return false;
}

void Chronicle::add(Tier tier, wire::HistoryEntry&& entry) {
  Shelf& shelf = shelf_of(tier);
  shelf.bytes += memory_of(entry);
  shelf.entries.push_back(std::move(entry));
}

void Chronicle::granted(const Claim& hold, GroupTime now) {
  if (!admits(hold.waited, {}, wire::Cause::released, now)) return;
  add({.type = wire::HistoryEntry::Kind::grant,
       .began = now.time_since_epoch(),
       .name = hold.entry->name,
       .token = hold.token,
       .waited = hold.waited});
}

void Chronicle::note(const Action& action, GroupTime now) {
  if (!is_on_ || !admits(Tier::actions, now)) return;
  add(Tier::actions, {.type = wire::HistoryEntry::Kind::action,
                      .began = now.time_since_epoch(),
                      .name = action.name,
                      .label = action.label,
                      .key = action.key,
                      .action = action.what,
                      .detail = action.detail});
}

void Chronicle::note_gap(GroupTime from, GroupTime until, std::string why) {
  if (!is_on_) return;
  has_news_ = true;
  add(Tier::actions, {.type = wire::HistoryEntry::Kind::gap,
                      .began = from.time_since_epoch(),
                      .lasted = until - from,
                      .detail = std::move(why)});
}

Chronicle::Batch Chronicle::take() {
  Batch batch;
  for (const Tier tier : {Tier::brief, Tier::notable, Tier::actions}) {
    const Shelf& shelf = shelf_of(tier);
    if (shelf.dropped != 0) {
      note_gap(shelf.first_drop, shelf.last_drop,
               tier == Tier::brief ? "it left out some holds of under a second, of which there were too many"
                                   : "more happened than it could record");
    }
    batch.at(static_cast<std::size_t>(tier)) = std::exchange(shelf_of(tier), {}).entries;
  }
  has_news_ = false;
  return batch;
}

}  // namespace baton::broker

#include "broker/tally/chronicle.h"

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

bool Chronicle::admits(Tier tier, GroupTime now) {
  has_news_ = true;
  if (now >= second_ends_) {
    second_ends_ = now + std::chrono::seconds(1);
    brief_this_second_ = 0;
  }
  Shelf& shelf = shelf_of(tier);
  if (shelf.bytes < bytes_per_tier && (tier != Tier::brief || brief_this_second_++ < brief_per_second))
    return true;
  if (shelf.dropped++ == 0) shelf.first_drop = now;
  shelf.last_drop = now;
  ++dropped_;
  return false;
}

void Chronicle::add(Tier tier, wire::HistoryEntry&& entry) {
  Shelf& shelf = shelf_of(tier);
  shelf.bytes +=
      sizeof entry + entry.name.size() + entry.label.size() + entry.key.size() + entry.detail.size();
  for (const std::string& slot : entry.slots) shelf.bytes += sizeof(std::string) + slot.size();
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

Chronicle::Batch Chronicle::take() {
  has_news_ = false;
  Batch batch;
  for (std::size_t tier = 0; tier < tier_count; ++tier) {
    Shelf shelf = std::exchange(shelves_.at(tier), {});
    batch.at(tier) = std::move(shelf.entries);
    if (shelf.dropped == 0) continue;
    batch.at(tier).push_back({.type = wire::HistoryEntry::Kind::gap,
                              .began = shelf.first_drop.time_since_epoch(),
                              .lasted = shelf.last_drop - shelf.first_drop,
                              .detail = static_cast<Tier>(tier) == Tier::brief
                                            ? "more holds of under a second ended than it records"
                                            : "more happened than it could record"});
  }
  return batch;
}

}  // namespace baton::broker

#pragma once

#include <array>

#include "broker/table/entry.h"

namespace baton::broker {

// The history keeps each of these apart, so that a flood of one cannot push out the others.
enum class Tier : std::uint8_t {
  brief,    // Holds that were soon released.
  notable,  // All other holds.
  actions,
};
inline constexpr std::size_t tier_count = 3;

// What an operator did, or with no label, the group.
struct Action {
  std::string what;
  std::string name;  // Or a prefix.
  std::string label;
  std::string key;
  std::string detail;  // It must be safe to print.
};

// Until the shell takes an entry, its `began` is a group time.
wire::HistoryEntry entry_for(const Claim& hold, std::string_view label, std::string_view key,
                             wire::Cause cause, GroupTime now);

std::size_t memory_of(const wire::HistoryEntry& entry);

// Collects the entries of the history until the shell takes them. Past its limits it only counts them, and
// leaves a gap, so that no lock ever waits for it.
class Chronicle {
 public:
  using Batch = std::array<std::vector<wire::HistoryEntry>, tier_count>;

  static constexpr Duration noted_wait = std::chrono::milliseconds(10);
  static constexpr Duration brief = std::chrono::seconds(1);
  static constexpr std::size_t brief_per_second = 20'000;
  static constexpr std::size_t bytes_per_tier = std::size_t{32} << 20;
  static constexpr std::size_t bytes_of_brief = std::size_t{512}
                                                << 10;  // A busy broker always has this many.

  void switch_on() { is_on_ = true; }

  // Call this before add(), so that no entry is built in vain.
  bool admits(Duration waited, Duration held, wire::Cause cause, GroupTime now) {
    return is_on_ && admits(admitted_ = choose_tier(waited, held, cause, now), now);
  }
  void add(wire::HistoryEntry&& entry) { add(admitted_, std::move(entry)); }

  void granted(const Claim& hold, GroupTime now);
  void note(const Action& action, GroupTime now);
  void note_gap(GroupTime from, GroupTime until, std::string why);

  [[nodiscard]] bool has_news() const { return has_news_; }
  Batch take();
  [[nodiscard]] std::uint64_t dropped() const { return dropped_; }

 private:
  struct Shelf {
    std::vector<wire::HistoryEntry> entries;
    std::size_t bytes = 0;
    std::uint64_t dropped = 0;
    GroupTime first_drop;
    GroupTime last_drop;
  };

  Tier choose_tier(Duration waited, Duration held, wire::Cause cause, GroupTime now);
  Shelf& shelf_of(Tier tier) { return shelves_.at(static_cast<std::size_t>(tier)); }
  bool admits(Tier tier, GroupTime now);
  void add(Tier tier, wire::HistoryEntry&& entry);

  std::array<Shelf, tier_count> shelves_;
  GroupTime second_ends_;
  std::size_t brief_this_second_ = 0;
  std::size_t late_this_second_ = 0;
  Tier admitted_{};
  std::uint64_t dropped_ = 0;
  bool is_on_ = false;
  bool has_news_ = false;
};

}  // namespace baton::broker

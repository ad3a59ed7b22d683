#pragma once

#include <deque>
#include <string_view>

#include "broker/table/entry.h"
#include "broker/tally/chronicle.h"
#include "broker/tally/contention.h"
#include "broker/tally/histogram.h"

namespace baton::broker {

// Something that an operator may have to explain. Its text is its senders' bytes, unless it says otherwise.
struct Incident {
  enum Kind : std::uint8_t {
    session_expired,
    ttl_expired,
    deadlock,
    eviction,
    failover,
    revocation,
    kind_count
  };

  Kind kind = session_expired;
  GroupTime at;
  std::string label;
  std::string name;
  std::string detail;  // Already escaped.
};

struct Counts {
  Histogram waits;  // Of every grant, so that a grant at once is a wait of no time.
  Histogram holds;
  std::uint64_t queued_grants = 0;
  std::uint64_t abandoned_waits = 0;
  std::uint64_t busy_tries = 0;
  std::array<std::uint64_t, Incident::kind_count> incidents{};
};

// What has happened since this process started, for metrics, the dashboard and the history. Its size is
// bounded, and no decision depends on it.
class Tally {
 public:
  void granted_at_once() { ++counts_.waits.counts.front(); }
  void refused_as_busy() { ++counts_.busy_tries; }
  void granted_from_queue(const Claim& wait, GroupTime now);
  void held_for(Duration held) { counts_.holds.add(held); }

  // One name of a wait. The names end one by one, and count as one wait.
  struct WaitPart {
    const std::string& name;
    std::uint32_t name_hash;
    Duration waited;
    bool is_last;
  };
  void abandoned(const WaitPart& wait, GroupTime now);
  void note(Incident::Kind kind, GroupTime now, std::string_view label, std::string_view name,
            std::string_view detail = {});

  Chronicle& chronicle() { return chronicle_; }
  [[nodiscard]] const Chronicle& chronicle() const { return chronicle_; }
  [[nodiscard]] const Counts& counts() const { return counts_; }
  [[nodiscard]] const Contention& contention() const { return contention_; }
  [[nodiscard]] std::vector<Incident> incidents() const;  // Newest first.

 private:
  void waited(const WaitPart& wait, GroupTime now);

  Chronicle chronicle_;
  Counts counts_;
  Contention contention_;
  // By kind, so that a storm of one does not push out the others.
  std::array<std::deque<Incident>, Incident::kind_count> incidents_;
};

}  // namespace baton::broker

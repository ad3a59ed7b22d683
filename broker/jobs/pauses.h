#pragma once

#include <map>

#include "broker/base/access.h"
#include "broker/jobs/facts.h"

namespace baton::broker {

// The pauses that are in force. One counts from when it is asked for until its end has committed, so that
// nothing is granted under a pause that a failover could bring back.
class Pauses {
 public:
  explicit Pauses(const Facts& facts);

  void add(const FactRecord& pause);
  void remove(const std::string& prefix);
  [[nodiscard]] bool empty() const { return by_prefix_.empty(); }
  [[nodiscard]] std::size_t size() const { return by_prefix_.size(); }

  // Each gives the pause with the longest prefix, or null.
  [[nodiscard]] const FactRecord* over(std::string_view name) const { return empty() ? nullptr : find(name); }
  [[nodiscard]] const FactRecord* over(const Claim& wait) const;
  [[nodiscard]] const FactRecord* over(const wire::Acquire& request) const;

  // Those that affect some name that has the prefix and that the key reaches.
  [[nodiscard]] std::vector<wire::PauseRow> list(std::string_view prefix, const Access& access,
                                                 GroupTime now) const;

 private:
  [[nodiscard]] const FactRecord* find(std::string_view name) const;

  std::map<std::string, FactRecord, std::less<>> by_prefix_;
};

wire::PauseRow row_of_pause(const FactRecord& pause, GroupTime now);

// As in "'deploy/' is paused: new disks". It is safe to print, and is empty for null.
std::string describe_pause(const FactRecord* pause);

inline wire::Denied denial_as_busy(wire::Id id, const FactRecord* pause) {
  return {.id = id, .code = wire::Code::busy, .text = describe_pause(pause), .paused = pause != nullptr};
}

}  // namespace baton::broker

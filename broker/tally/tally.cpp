#include "broker/tally/tally.h"

namespace baton::broker {
namespace {

constexpr std::size_t incidents_kept_of_a_kind = 10;
constexpr std::size_t incident_detail_bytes = 1000;

}  // namespace

void Tally::granted_from_queue(const Claim& wait, GroupTime now) {
  ++counts_.queued_grants;
  counts_.waits.add(now - wait.since);
  const Claim* part = &wait;
  do {
    waited({part->entry->name, part->entry->name_hash, now - part->since, false}, now);
    part = part->sibling;
  } while (part != &wait);
}

void Tally::abandoned(const WaitPart& wait, GroupTime now) {
  if (wait.is_last) ++counts_.abandoned_waits;
  waited(wait, now);
}

void Tally::waited(const WaitPart& wait, GroupTime now) {
  // A wait for several free names passes through their queues in no time.
  if (wait.waited > Duration{}) contention_.add(wait.name, wait.name_hash, wait.waited, now);
}

void Tally::note(Incident::Kind kind, GroupTime now, std::string_view label, std::string_view name,
                 std::string_view detail) {
  ++counts_.incidents.at(kind);
  if (kind == Incident::failover) chronicle_.note({.what = "failover", .detail = std::string(detail)}, now);
  std::deque<Incident>& kept = incidents_.at(kind);
  if (kept.size() == incidents_kept_of_a_kind) kept.pop_back();
  kept.push_front({kind, now, std::string(label), std::string(name),
                   std::string(detail.substr(0, incident_detail_bytes))});
  if (detail.size() > incident_detail_bytes) kept.front().detail += "…";
}

std::vector<Incident> Tally::incidents() const {
  std::vector<Incident> all;
  for (const std::deque<Incident>& kept : incidents_) all.insert(all.end(), kept.begin(), kept.end());
  std::stable_sort(all.begin(), all.end(), [](const Incident& a, const Incident& b) { return a.at > b.at; });
  return all;
}

}  // namespace baton::broker

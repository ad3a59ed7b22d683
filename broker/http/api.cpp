#include "broker/http/api.h"

#include <charconv>
#include <nlohmann/json.hpp>

#include "common/base/text.h"

namespace baton::broker::http {
namespace {

using nlohmann::json;

double milliseconds_in(Duration duration) {
  return std::chrono::duration<double, std::milli>(std::max(duration, Duration{})).count();
}

json array_of(const auto& items, const auto& convert) {
  json array = json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

json claim_json(const ClaimView& view) {
  const wire::ClaimRow& row = view.row;
  const wire::JobTerms& job = row.job->terms;
  static constexpr std::array<const char*, 3> newest{"", "supersede", "preempt"};
  return {{"label", escaped(row.label)},
          {"place", view.place},
          {"matches", view.matches},
          {"age_ms", milliseconds_in(row.age)},
          {"token", row.token},
          {"shared", row.shared},
          {"limit", row.limit},
          {"permits", job.permits},
          {"slots", array_of(row.job->slots, escaped)},
          {"priority", job.priority},
          {"newest", newest.at(static_cast<std::size_t>(job.newest))},
          {"preempted", row.job->preempted},
          {"once", escaped(job.once_key)},
          {"throttle", job.is_throttle},
          {"adopted", job.adopts},
          {"value", escaped(row.value)},
          {"detached", row.session == 0},
          {"disconnected", row.away},
          {"evicted", view.evicted},
          {"ttl_left_ms", milliseconds_in(row.ttl_left)},
          {"lease_left_ms", milliseconds_in(view.lease_left)},
          {"waits_for", escaped(view.waits_for)},
          {"waits_for_nested", escaped(view.waits_for_nested)},
          {"cycle", array_of(row.cycle, escaped)}};
}

json lock_json(const LockView& lock) {
  return {{"name", escaped(lock.name)},
          {"holder_count", lock.holder_count},
          {"waiter_count", lock.waiter_count},
          {"sleeper_count", lock.sleeper_count},
          {"permits_taken", lock.permits_taken},
          {"pool_size", lock.definition.limit},
          {"max_waiters", lock.definition.bounds_queue ? json(lock.definition.max_waiters) : json()},
          {"rate", lock.rate ? wire::format_rate(lock.rate) : ""},
          {"next_turn_ms", milliseconds_in(lock.next_turn)},
          {"holders", array_of(lock.holders, claim_json)},
          {"waiters", array_of(lock.waiters, claim_json)}};
}

json peer_json(const PeerView& peer) {
  json object = {{"address", peer.address},
                 {"role", !peer.reachable ? "unreachable"
                          : peer.primary  ? "primary"
                                          : "standby"},
                 {"in_sync", peer.in_sync}};
  if (peer.lag) object["lag"] = {{"changes", peer.lag->changes}, {"ms", milliseconds_in(peer.lag->time)}};
  return object;
}

json contended_json(const ContendedName& one) {
  return {{"name", escaped(one.name)}, {"waits", one.waits}, {"waited_ms", milliseconds_in(one.waited)}};
}

json incident_json(const Incident& incident, GroupTime now) {
  static constexpr std::array<const char*, Incident::kind_count> kinds{
      "session_expired", "ttl_expired", "deadlock", "eviction", "failover", "revocation"};
  return {{"kind", kinds.at(incident.kind)},
          {"age_ms", milliseconds_in(now - incident.at)},
          {"label", escaped(incident.label)},
          {"name", escaped(incident.name)},
          {"detail", printable(incident.detail)}};
}

json history_json(const std::vector<Second>& seconds) {
  const auto column = [&seconds](std::uint64_t Second::*field) {
    return array_of(seconds, [field](const Second& second) { return second.*field; });
  };
  return {{"grants", column(&Second::grants)},
          {"queued_grants", column(&Second::queued_grants)},
          {"waits", column(&Second::waits)}};
}

}  // namespace

std::string vitals_json(const Vitals& vitals, std::string_view address) {
  const wire::Report& report = vitals.report;
  const auto incident = [&vitals](const Incident& one) { return incident_json(one, vitals.now); };
  const json object = {{"address", escaped(address)},
                       {"version", report.version},
                       {"role", report.primary ? "primary" : "standby"},
                       {"in_sync", report.in_sync},
                       {"recovering", vitals.recovering},
                       {"epoch", report.epoch.number},
                       {"notes", array_of(report.notes, printable)},
                       {"sessions", report.sessions},
                       {"holds", report.holds},
                       {"waits", report.waits},
                       {"longest_wait_ms", milliseconds_in(vitals.longest_wait)},
                       {"peers", array_of(vitals.peers, peer_json)},
                       {"contended", array_of(vitals.contended, contended_json)},
                       {"incidents", array_of(vitals.incidents, incident)},
                       {"history", history_json(vitals.history)}};
  return object.dump();
}

std::string locks_json(const LockList& list) {
  return json{{"matched", list.matched}, {"locks", array_of(list.locks, lock_json)}}.dump();
}

std::string unescaped(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool is_hex = text.size() >= 4 && text.starts_with("\\x") &&
                        std::from_chars(text.data() + 2, text.data() + 4, byte, 16).ptr == text.data() + 4;
    bytes += is_hex ? static_cast<char>(byte) : text.front();
    text.remove_prefix(is_hex ? 4 : text.starts_with("\\\\") ? 2 : 1);
  }
  return bytes;
}

}  // namespace baton::broker::http

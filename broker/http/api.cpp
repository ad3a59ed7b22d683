#include "broker/http/api.h"

#include <nlohmann/json.hpp>

#include "broker/http/text_filter.h"
#include "broker/http/wall_time.h"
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
          {"evicted", row.trouble->evicted},
          {"silent", row.trouble->silent != Duration{}},
          {"revoked", row.trouble->revoked},
          {"over", view.is_over},
          {"granted_us", view.granted_at.count()},
          {"waited_us", view.waited.count()},
          {"condition", escaped(view.condition)},
          {"has_handle", view.has_handle},
          {"ends_ms", milliseconds_in(view.ends_in)},
          {"ends_with_minimum", view.ends_with_minimum},
          {"ttl_left_ms", milliseconds_in(row.ttl_left)},
          {"lease_left_ms", milliseconds_in(view.lease_left)},
          {"waits_for", escaped(view.waits_for)},
          {"waits_for_nested", escaped(view.waits_for_nested)},
          {"cycle", array_of(row.cycle, escaped)}};
}

json paging_json(const Paging& paging) {
  const auto cursor = [](const std::optional<Rank>& rank) {
    return !rank ? json() : json(*rank == before_all ? "" : cursor_text(*rank));
  };
  return {{"matched", paging.matched},
          {"skipped", paging.skipped},
          {"previous", cursor(paging.previous)},
          {"next", cursor(paging.next)}};
}

json pause_json(const wire::PauseRow& pause) {
  return {{"prefix", escaped(pause.prefix)},
          {"reason", escaped(pause.reason)},
          {"label", escaped(pause.label)},
          {"key", escaped(pause.key)},
          {"age_ms", milliseconds_in(pause.age)}};
}

json forecast_json(const Forecast& forecast) {
  static constexpr std::array<const char*, 5> obstacles{"", "other_holders", "recovery", "other_name",
                                                        "pause"};
  return {{"ms", milliseconds_in(forecast.delay)}, {"also_awaits", obstacles.at(forecast.also_awaits)}};
}

json lock_json(const LockView& lock) {
  const auto item = [&lock](const std::string& name) {
    return json{{"item", escaped(name)}, {"free", lock.free_items.contains(name)}};
  };
  return {{"name", escaped(lock.name)},
          {"shared", lock.kind.mode == Mode::shared},
          {"limit", lock.kind.limit},
          {"holder_count", lock.holder_count},
          {"troubled_count", lock.troubled_count},
          {"missed_holders", lock.missed_holders},
          {"waiter_count", lock.waiter_count},
          {"sleeper_count", lock.sleeper_count},
          {"permits_taken", lock.permits_taken},
          {"pool_size", lock.definition.limit},
          {"items", array_of(lock.definition.items, item)},
          {"max_waiters", lock.definition.bounds_queue ? json(lock.definition.max_waiters) : json()},
          {"rate", lock.rate ? wire::format_rate(lock.rate) : ""},
          {"next_turn_ms", milliseconds_in(lock.next_turn)},
          {"pause", lock.pause ? pause_json(*lock.pause) : json()},
          {"forecast", lock.forecast ? forecast_json(*lock.forecast) : json()},
          {"holders", array_of(lock.holders.rows, claim_json)},
          {"waiters", array_of(lock.waiters.rows, claim_json)},
          {"sleepers", array_of(lock.sleepers.rows, claim_json)},
          {"holders_paging", paging_json(lock.holders.paging)},
          {"waiters_paging", paging_json(lock.waiters.paging)},
          {"sleepers_paging", paging_json(lock.sleepers.paging)}};
}

json peer_json(const PeerView& peer) {
  json object = {{"address", peer.address},
                 {"http", peer.http},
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

json seconds_json(const std::vector<Second>& seconds) {
  const auto column = [&seconds](std::uint64_t Second::*field) {
    return array_of(seconds, [field](const Second& second) { return second.*field; });
  };
  return {{"grants", column(&Second::grants)},
          {"queued_grants", column(&Second::queued_grants)},
          {"waits", column(&Second::waits)}};
}

json entry_json(const wire::HistoryEntry& entry) {
  static constexpr std::array kinds{"hold", "grant", "action", "gap"};
  static constexpr std::array causes{"released", "expired", "ttl", "evicted", "revoked", "preempted"};
  // The file may have been written by a later release.
  const auto word = [](const auto& words, auto value) {
    return static_cast<std::size_t>(value) < words.size() ? words.at(static_cast<std::size_t>(value)) : "";
  };
  return {{"kind", word(kinds, entry.type)},
          {"name", escaped(entry.name)},
          {"label", escaped(entry.label)},
          {"key", escaped(entry.key)},
          {"token", entry.token},
          {"began_us", entry.began.count()},
          {"lasted_us", entry.lasted.count()},
          {"waited_us", entry.waited.count()},
          {"ended", word(causes, entry.cause)},
          {"shared", entry.shared},
          {"slots", array_of(entry.slots, escaped)},
          {"action", escaped(entry.action)},
          {"detail", printable(entry.detail)}};
}

}  // namespace

std::string vitals_json(const Vitals& vitals, const Site& site) {
  const wire::Report& report = vitals.report;
  const auto incident = [&vitals](const Incident& one) { return incident_json(one, vitals.now); };
  const json object = {{"address", escaped(site.broker_address)},
                       {"http", escaped(site.address.text())},
                       {"has_keys", site.has_keys},
                       {"unready", vitals.unready.value_or("")},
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
                       {"pauses", array_of(vitals.pauses, pause_json)},
                       {"peers", array_of(vitals.peers, peer_json)},
                       {"contended", array_of(vitals.contended, contended_json)},
                       {"incidents", array_of(vitals.incidents, incident)},
                       {"history", seconds_json(vitals.seconds)}};
  return object.dump();
}

std::string locks_json(const LockList& list) {
  return json{{"is_primary", list.is_primary},
              {"recovering", list.recovering},
              {"matched", list.paging.matched},
              {"paging", paging_json(list.paging)},
              {"locks", array_of(list.locks, lock_json)}}
      .dump();
}

// `read_back_to_us` is the earliest end among the holds that were read, whether or not they match.
std::string history_json(const wire::HistoryPage& page, const HistoryQuery& query) {
  using enum wire::HistoryEntry::Kind;
  TextFilter filter(query.filter);
  json entries = json::array();
  Duration read_back_to = wall_time();
  for (const wire::HistoryEntry& entry : page.entries) {
    if (entry.type == hold) read_back_to = std::min(read_back_to, entry.began + entry.lasted);
    if (query.until != Duration{} && entry.began > query.until) continue;
    if (entry.type == gap || filter.empty() || filter.match(entry.label) != Match::none)
      entries.push_back(entry_json(entry));
  }
  return json{{"entries", std::move(entries)},
              {"cursor", page.cursor},
              {"read_back_to_us", read_back_to.count()},
              {"now_us", wall_time().count()}}
      .dump();
}

}  // namespace baton::broker::http

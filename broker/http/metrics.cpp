#include "broker/http/metrics.h"

#include <fmt/core.h>

namespace baton::broker::http {
namespace {

void write_locking(Exposition& out, const Vitals& vitals) {
  const Counts& counts = vitals.counts;
  out.gauge("sessions", vitals.report.sessions, "Open sessions.");
  out.gauge("holds", vitals.report.holds, "Holds now.");
  out.gauge("waits", vitals.report.waits, "Waits now, with those that sleep on a condition.");
  out.gauge("longest_wait_seconds", seconds_in(vitals.longest_wait),
            "The age of the oldest wait in a queue.");
  out.gauge("definitions", vitals.definitions, "Names that are defined.");
  out.gauge("remembered", vitals.remembered, "Successes, superseded waits and grants under a long rate.");
  out.counter("grants_total", counts.waits.count(), "Grants.");
  out.counter("queued_grants_total", counts.queued_grants, "Grants that came through a queue.");
  out.counter("busy_tries_total", counts.busy_tries, "Tries and polls that found the lock busy.");
  out.counter("abandoned_waits_total", counts.abandoned_waits, "Waits that ended with no grant.");
  out.histogram("wait_seconds", counts.waits, "The time from each request to its grant.");
  out.histogram("hold_seconds", counts.holds, "The time from each grant to the end of its hold.");
  out.begin("expiries_total", "counter", "Sessions that expired with holds, and holds whose TTL ran out.");
  out.sample(label("kind", "session"), counts.incidents[Incident::session_expired]);
  out.sample(label("kind", "ttl"), counts.incidents[Incident::ttl_expired]);
  out.counter("deadlocks_total", counts.incidents[Incident::deadlock], "Waits ended to break a deadlock.");
  out.counter("evictions_total", counts.incidents[Incident::eviction], "Holders that were evicted.");
}

void write_operations(Exposition& out, const Vitals& vitals) {
  Duration longest_pause{};
  for (const wire::PauseRow& pause : vitals.pauses) longest_pause = std::max(longest_pause, pause.age);
  out.gauge("pauses", vitals.pauses.size(), "Prefixes that are paused.");
  out.gauge("longest_pause_seconds", seconds_in(longest_pause), "The age of the oldest pause.");
  out.counter("revocations_total", vitals.counts.incidents[Incident::revocation],
              "Holds and waits that were revoked.");
  out.counter("history_dropped_entries_total", vitals.history_dropped,
              "Entries that came too fast for the history to record.");
}

void write_group(Exposition& out, const Vitals& vitals) {
  out.gauge("primary", vitals.report.primary, "1 if this broker is primary.");
  out.gauge("in_sync", vitals.report.in_sync, "1 if this broker is a standby that may take over.");
  out.gauge("recovering", vitals.recovering, "1 while grants wait for the last epoch's sessions.");
  out.gauge("ready", !vitals.unready, "1 if /readyz answers 200.");
  out.gauge("can_commit", vitals.health.can_commit,
            "1 on a primary whose disk, and standby or arbiter, let it commit.");
  out.gauge("can_fail_over", vitals.health.can_fail_over,
            "1 if a standby is in sync, and the arbiter can write.");
  out.gauge("arbiter_works", vitals.health.arbiter_works,
            "0 if the arbiter is out of reach, cannot write or has lost its record.");
  out.gauge("notes", vitals.report.notes.size() - vitals.health.standing_notes,
            "Things that are wrong or unusual, which baton status lists.");
  out.gauge("epoch", vitals.report.epoch.number, "The latest epoch that this broker has had a part in.");
  out.counter("failovers_total", vitals.counts.incidents[Incident::failover],
              "Times that this broker took over from another.");
  if (vitals.peers.empty()) return;
  out.begin("peer_up", "gauge", "1 if this broker hears that member.");
  for (const PeerView& peer : vitals.peers) out.sample(label("peer", peer.address), peer.reachable);
  out.begin("mirror_lag_changes", "gauge", "Changes that a standby has yet to acknowledge.");
  for (const PeerView& peer : vitals.peers) {
    if (peer.lag) out.sample(label("peer", peer.address), peer.lag->changes);
  }
  out.begin("mirror_lag_seconds", "gauge", "How far a standby's mirror is behind.");
  for (const PeerView& peer : vitals.peers) {
    if (peer.lag) out.sample(label("peer", peer.address), seconds_in(peer.lag->time));
  }
}

}  // namespace

std::string metrics_text(const RelayVitals& vitals) {
  Exposition out;
  out.begin("relay_build_info", "gauge", "The version of the relay.");
  out.sample(label("version", BATON_VERSION), 1);
  out.gauge("relay_ready", !vitals.unready, "1 if the relay reaches a primary.");
  out.gauge("relay_epoch", vitals.epoch, "The epoch of the last primary that it reached.");
  out.gauge("relay_clients", vitals.clients, "Connected clients.");
  out.gauge("relay_max_clients", vitals.most_clients, "The limit on those.");
  out.begin("relay_frames_total", "counter", "Frames passed on, by whom they are for.");
  out.sample(label("to", "broker"), vitals.counts.frames_up);
  out.sample(label("to", "client"), vitals.counts.frames_down);
  out.counter("relay_bundles_total", vitals.counts.bundles, "Bundles, in which frames go to the broker.");
  out.counter("relay_dropped_frames_total", vitals.counts.dropped,
              "Frames of clients that were past their share while the broker was behind.");
  out.counter("relay_refused_frames_total", vitals.counts.refused, "Frames that the relay refused.");
  return std::move(out.text);
}

std::string metrics_text(const Vitals& vitals) {
  Exposition out;
  out.begin("build_info", "gauge", "The version of batond.");
  out.sample(label("version", vitals.report.version), 1);
  write_locking(out, vitals);
  write_operations(out, vitals);
  write_group(out, vitals);
  return std::move(out.text);
}

}  // namespace baton::broker::http

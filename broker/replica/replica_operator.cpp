// What operators ask of a broker, and what it tells them.
#include <fmt/core.h>

#include "broker/replica/promotion.h"
#include "broker/replica/relocation.h"
#include "broker/replica/replica.h"

namespace baton::broker {

using wire::Code;

void Replica::answer(const Route& route, const wire::Status& status) {
  if (status.stranded && as_standby_) as_standby_->succession.client_asked();
  wire::Report reply = report();
  reply.call = status.call;
  member_.output.send(route, std::move(reply));
}

// Both orders name the epoch that they are meant to end, so a repeat finds its work done.
void Replica::answer(const Route& route, const wire::Switchover& order) {
  if (!is_serving())
    return member_.output.send(route, wire::Refused{Code::not_primary, "this broker is not primary"});
  const wire::Epoch epoch = as_primary_->primary.epoch();
  if (epoch.number > order.epoch) return member_.output.send(route, wire::Answer{order.call, epoch, true});
  if (hand_over("an operator asked")) return;
  member_.output.send(
      route, wire::Refused{Code::not_ready,
                           "a switchover needs an in-sync standby and a working arbiter: see baton status",
                           order.call, epoch});
}

void Replica::answer(const Route& route, const wire::Promote& order) {
  const wire::Epoch epoch = member_.group().epoch;
  if (as_primary_ && epoch.number > order.epoch) {
    if (is_serving()) member_.output.send(route, wire::Answer{order.call, epoch, true});
    return;
  }
  // The order is repeated, so it can wait for what the members have to say.
  const std::vector<const Peer*> others = peers_.others();
  if (std::any_of(others.begin(), others.end(),
                  [this](const Peer* peer) { return peers_.awaits_hello(*peer); }))
    return;
  if (std::string objection = objection_to_force(); !objection.empty()) {
    return member_.output.send(route,
                               wire::Refused{Code::not_ready, std::move(objection), order.call, epoch});
  }
  if (as_primary_) step_down("it is starting a new epoch, to give the arbiter a record again");
  as_standby_->succession.force();
}

std::string Replica::objection_to_force() const {
  if (!roster_.failure().empty()) {
    return roster_.failure() +
           ". A promotion needs the arbiter: bring it back, or start an empty one in its place";
  }
  if (as_primary_ && !roster_.is_record_lost()) return "this broker is already primary";
  if (const Peer* leader = as_standby_ ? as_standby_->succession.leader() : nullptr) {
    return peers_.name_of(*leader) + " is alive and primary: use baton switchover, or stop it first";
  }
  if (std::string harm = harm_of_promotion(member_, peers_, roster_); !harm.empty()) return harm;
  if (peers_.has_met_clone())
    return "another broker has the same id: wipe the copied data folder, and restart both";
  return member_.store.failure();
}

wire::Report Replica::report() const {
  wire::Report report{.epoch = member_.group().epoch,
                      .primary = is_serving(),
                      .version = BATON_VERSION,
                      .notes = notes(),
                      .revision = member_.config.revision,
                      .led_epoch = led_stored_epoch(member_, peers_),
                      .last_commit = member_.last_commit.time_since_epoch()};
  if (as_primary_) {
    as_primary_->primary.describe(report);
  } else {
    report.in_sync = as_standby_->succession.is_in_sync();
    if (as_standby_->succession.leader() == nullptr)
      report.discards = discarded_by_promotion(member_, peers_, group_time());
  }
  return report;
}

std::string_view Replica::why_unready() const {
  if (stop_by_ != never) return "stopping";
  if (!member_.store.failure().empty() || is_disk_stuck()) return "its disk is failing";
  if (!as_primary_) return report().in_sync ? "" : "a standby that is not in sync";
  return is_serving() && !as_primary_->primary.recovering() ? "" : "recovering";
}

std::vector<PeerView> Replica::peer_views() const {
  std::vector<PeerView> views;
  for (const Peer* peer : peers_.others()) {
    const bool is_live = peers_.is_live(*peer);
    views.push_back({.address = peers_.name_of(*peer),
                     .reachable = is_live,
                     .primary = is_live && peer->beat.primary,
                     .in_sync = roster_.known().has_standby(peer->id) && !roster_.is_record_lost(),
                     .lag = as_primary_ ? as_primary_->standbys.lag_of(peer->id) : std::nullopt});
  }
  return views;
}

std::vector<std::string> Replica::notes() const {
  std::vector<std::string> notes;
  const auto note = [&notes](std::string text) {
    if (!text.empty()) notes.push_back(std::move(text));
  };
  note(member_.store.failure());
  if (member_.store.failure().empty() && is_disk_stuck())
    note("its disk is stuck: a write has not finished, and new sessions wait for it");
  if (!member_.has_arbiter() && !member_.config.peers.empty()) {
    note("--arbiter none: a partition that also splits the clients can give a lock two holders");
  }
  if (!roster_.failure().empty()) note(roster_.failure() + ". No failover can happen until it is back");
  if (roster_.is_record_foreign()) {
    note("the arbiter's record is another group's: give each group its own name in --arbiter");
  } else if (roster_.is_record_lost()) {
    note(
        "the arbiter has lost its record, or never had this group's, so no failover can happen: correct "
        "--arbiter, or if that is right, run baton promote --force with every member in --broker");
  }
  for (const Peer* peer : peers_.others()) note(peers_.mismatch(*peer));
  if (as_primary_) {
    as_primary_->standbys.describe(notes);
    return notes;
  }
  note(as_standby_->succession.needs());
  const Peer* leader = as_standby_->succession.leader();
  if (leader != nullptr && as_standby_->mirror.ignored_for() > 3 * timing::silence) {
    note(peers_.name_of(*leader) +
         " sends no snapshot: is this broker in its --peer list, and can it reach our ports?");
  }
  return notes;
}

void Replica::log_new_notes() {
  std::vector<std::string> current = notes();
  for (const std::string& note : current) {
    if (std::find(logged_notes_.begin(), logged_notes_.end(), note) == logged_notes_.end()) {
      member_.output.say(Severity::warning, note);
    }
  }
  logged_notes_ = std::move(current);
}

}  // namespace baton::broker

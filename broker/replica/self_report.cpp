#include "broker/replica/self_report.h"

#include "broker/replica/notes.h"
#include "broker/replica/promotion.h"
#include "broker/replica/relocation.h"
#include "common/base/text.h"

namespace baton::broker {

wire::Report SelfReport::report() const {
  wire::Report report{.epoch = member.group().epoch,
                      .primary = is_serving,
                      .version = BATON_VERSION,
                      .notes = notes(),
                      .revision = member.config().revision,
                      .led_epoch = led_stored_epoch(member, peers),
                      .last_commit = member.last_commit().time_since_epoch(),
                      .changes = member.membership().arrangement().changes};
  if (as_primary != nullptr) {
    as_primary->primary().describe(report, group_time);
  } else {
    report.in_sync = as_standby->succession().is_in_sync();
    if (as_standby->succession().leader() == nullptr)
      report.discards = discarded_by_promotion(member, peers, group_time);
  }
  return report;
}

Problem SelfReport::why_unready() const {
  if (is_stopping) return "stopping";
  if (disk.is_failing(now)) return "its disk is failing";
  if (as_standby != nullptr && !as_standby->succession().is_in_sync()) return "a standby that is not in sync";
  if (as_primary != nullptr && (!is_serving || as_primary->primary().recovering())) return "recovering";
  if (as_standby != nullptr && !roster.is_working())
    return "a standby that cannot take over, since the arbiter cannot be used";
  if (as_primary != nullptr && as_primary->standbys().stuck_on(now) != 0)
    return "it cannot commit, since it has lost both its standby and the arbiter";
  return std::nullopt;
}

Health SelfReport::health() const {
  const auto is_ready_standby = [this](const Peer* peer) {
    return peer->is_live && roster.known().has_standby(peer->id);
  };
  const bool has_standby =
      as_primary != nullptr ? std::ranges::any_of(peers.others(), is_ready_standby) : !why_unready();
  return {.can_commit = is_serving && !disk.is_failing(now) && as_primary->standbys().stuck_on(now) == 0,
          .can_fail_over = has_standby && roster.is_working(),
          .arbiter_works = roster.is_working(),
          .standing_notes = standing_notes(member).size()};
}

std::vector<PeerView> SelfReport::peer_views() const {
  std::vector<PeerView> views;
  if (member.is_alone()) return views;
  for (const Peer* peer : peers.others()) {
    views.push_back(
        {.address = peers.name_of(*peer),
         .reachable = peer->is_live,
         .primary = peer->is_live && peer->beat.primary,
         .in_sync = roster.known().has_standby(peer->id) && !roster.is_record_lost(),
         .lag = as_primary != nullptr ? as_primary->standbys().lag_of(peer->id, now) : std::nullopt,
         .http = peer->hello ? escaped(peer->hello->http) : ""});
  }
  return views;
}

std::vector<std::string> SelfReport::notes() const {
  std::vector<std::string> notes;
  if (Problem problem = disk.problem(now)) notes.push_back(std::move(*problem));
  std::ranges::move(standing_notes(member), std::back_inserter(notes));
  if (reconfiguration.needs()) notes.push_back(*reconfiguration.needs());
  describe_group(member, peers, roster, notes);
  as_primary != nullptr ? as_primary->standbys().describe(notes, now) : as_standby->describe(notes, now);
  return notes;
}

}  // namespace baton::broker

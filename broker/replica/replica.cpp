#include "broker/replica/replica.h"

#include <fmt/core.h>

#include "broker/replica/lease_bound.h"
#include "broker/replica/relocation.h"
#include "common/overloaded.h"

namespace baton::broker {
namespace {

// A longer gap between turns means that this process was stopped, or starved.
constexpr Duration longest_turn = 4 * timing::beat;

}  // namespace

Replica::AsPrimary::AsPrimary(Replica& replica, const Inheritance& from)
    : journal(replica.member_.store, replica.member_.config.sync),
      primary(journal, replica.member_.output, replica.member_.tally, replica.member_.config.limits, from,
              replica.member_.now + replica.clock_offset_, replica.member_.config.wall_clock,
              [&peers = replica.peers_](wire::Revision revision) { return peers.consent_to(revision); }),
      standbys(replica.member_, replica.peers_, replica.roster_, journal, primary) {}

Replica::AsStandby::AsStandby(Replica& replica)
    : mirror(replica.member_, replica.clock_offset_),
      succession(replica.member_, replica.peers_, replica.roster_, mirror) {}

Replica::Replica(GroupConfig config, Stored stored, Time now)
    : member_{.config = std::move(config),
              .id = stored.broker,
              .now = now,
              .store = StoreQueue(std::move(stored.ledger), stored.local),
              .last_commit = stored.last_commit,
              .origin_at_start = stored.origin,
              .former_id = stored.former_broker},
      clock_offset_(stored.clock_offset),
      rebooted_(stored.rebooted),
      as_standby_(std::make_unique<AsStandby>(*this)),
      next_beat_(now) {
  if (member_.origin() == Origin::home) return;
  member_.output.say(
      Severity::warning,
      member_.config.peers.empty()
          ? "its data folder has a new place or address: if it is a copy, never start the original"
          : "its data folder was moved or copied, so it joins as a new member, and does not take "
            "over on that data while another may have the original");
}

void Replica::advance(Time now) {
  retired_.reset();
  const Duration gap = now - std::exchange(member_.now, now);
  if (gap > longest_turn) peers_.forgive(gap - timing::beat);
  if (!as_primary_) return;
  if (gap > longest_turn) as_primary_->standbys.forgive(gap - timing::beat);
  as_primary_->primary.advance(now + clock_offset_);
}

void Replica::receive(const Route& route, wire::ClientFrame& frame, const Access& access) {
  std::visit(
      [&]<class Message>(Message& message) {
        // A removed key may still hand back its holds, and hear that it is evicted.
        if constexpr (!std::is_same_v<Message, wire::Requests> && !std::is_same_v<Message, wire::Leave>) {
          const bool is_order =
              std::is_same_v<Message, wire::Switchover> || std::is_same_v<Message, wire::Promote>;
          if (std::string objection = access.objection_to(is_order ? Role::admin : Role::reader);
              !objection.empty())
            return member_.output.send(route,
                                       wire::Refused{wire::Code::not_permitted, objection, message.call});
        }
        if constexpr (std::is_same_v<Message, wire::Status>) message.stranded &= access.role >= Role::user;
        if constexpr (requires { as_primary_->primary.receive(route, message, access); }) {
          if (is_serving()) return as_primary_->primary.receive(route, message, access);
          member_.output.send(route, wire::Refused{wire::Code::not_primary, "this broker is not primary"});
        } else {
          answer(route, message);
        }
      },
      frame);
}

void Replica::revoke(const std::string& key) {
  if (as_primary_) as_primary_->primary.revoke(key);
}

void Replica::disconnected(const Route& route) {
  if (as_primary_) as_primary_->primary.disconnected(route);
}

void Replica::receive(std::optional<PeerIndex> via, peer::Frame& frame) {
  if (const auto* beat = std::get_if<peer::Beat>(&frame.message); beat != nullptr && via) {
    peers_.heard(*via, frame.from, *beat);
  }
  const Peer* from = peers_.find(frame.from);
  if (from == nullptr) return;
  // It says nothing about the links that carry the mirror, so it does not count as a sign of life.
  if (const auto* hello = std::get_if<peer::Hello>(&frame.message)) return peers_.heard(from->index, *hello);
  peers_.heard(frame.from);
  if (!peers_.mismatch(*from).empty()) return;
  // A broker with no data yet takes only the arbiter's word for which group it is in.
  if (member_.group().epoch.group != 0) roster_.learn(from->beat.roster);
  std::visit(
      [&](auto& message) {
        if constexpr (requires { as_primary_->standbys.receive(*from, message); }) {
          if (as_primary_) as_primary_->standbys.receive(*from, message);
        } else if constexpr (requires { as_standby_->mirror.receive(message); }) {
          if (as_standby_) as_standby_->mirror.receive(message);
        }
      },
      frame.message);
}

void Replica::flush() {
  watch_disk();
  if (as_standby_) act_as_standby();
  if (as_primary_) act_as_primary();
  roster_.flush();
  if (member_.config.peers.empty()) return log_new_notes();
  if (next_beat_ <= member_.now || roster_.known() != announced_) beat();
}

void Replica::act_as_standby() {
  auto& [mirror, succession] = *as_standby_;
  const bool may_lead = stop_by_ == never && member_.store.failure().empty() && !is_disk_stuck();
  // The mirror goes with the role, so the old primary gets no acknowledgement from here on.
  if (const auto takeover = succession.advance(may_lead)) return take_over(*takeover);
  const Peer* leader = succession.leader();
  if (leader != nullptr || member_.now >= handed_over_at_ + timing::silence) successor_ = 0;
  if (leader != nullptr && peers_.mismatch(*leader).empty() && mirror.following() != leader->beat.epoch) {
    member_.output.say(Severity::info, fmt::format("standby of {}, which is primary in epoch {}",
                                                   peers_.name_of(*leader), leader->beat.epoch.number));
    mirror.follow(leader->index, leader->beat.epoch);
  }
  if (leader != nullptr && leader->hello && leader->beat.epoch == member_.group().epoch)
    remember_cap(member_, leader->hello->cap);
  mirror.flush();
}

void Replica::act_as_primary() {
  if (const std::string why = rival(); !why.empty()) return step_down(why);
  as_primary_->standbys.review();
  as_primary_->primary.flush();
  if (as_primary_->standbys.must_publish()) as_primary_->standbys.publish();
  // Only to a standby that has stored what this broker cannot, or two full disks would leave no primary.
  std::optional<std::uint64_t>& failed_at = as_primary_->disk_failed_at;
  if (member_.store.failure().empty() && !is_disk_stuck()) return failed_at.reset();
  failed_at = failed_at.value_or(as_primary_->journal.position());
  hand_over("its disk is failing", *failed_at);
}

void Replica::watch_disk() {
  if (disk_probe_.second != never && !member_.store.is_stored(disk_probe_.first)) return;
  const std::uint64_t ticket = member_.store.last_ticket();
  disk_probe_ = {ticket, member_.store.is_stored(ticket) ? never : member_.now};
}

void Replica::take_over(const Takeover& takeover) {
  std::optional<Ledger> mirrored = as_standby_->mirror.take();
  as_standby_.reset();
  Inheritance from{mirrored ? std::move(*mirrored) : Ledger(member_.store.ledger())};
  GroupRecord& group = from.ledger.group;
  from.complete = mirrored && group.mirrors_are_complete && !takeover.blind &&
                  group.epoch.number + 1 == takeover.epoch.number;
  if (group.epoch.number == 0 || takeover.blind || member_.origin() != Origin::home)
    group.ceiling = std::max(group.ceiling, member_.config.wall_clock());
  const Time after_every_lease = group_time() + takeover.longest_lease + takeover.longest_lease / 50;
  if (takeover.blind) group.quiet_until = std::max(group.quiet_until, after_every_lease);
  if (group.epoch.number == 0) group.young_until = after_every_lease;
  if (std::exchange(rebooted_, false) && !mirrored) group.timeline = takeover.epoch.number;
  if (group.primary != 0 && group.primary != member_.id) {
    member_.tally.note(Incident::failover, group_time(), {}, {}, takeover.why);
  }
  group.epoch = takeover.epoch;
  group.primary = member_.config.peers.empty() ? 0 : member_.id;
  member_.output.say(Severity::info,
                     fmt::format("primary in epoch {}: {}", group.epoch.number, takeover.why));
  as_primary_ = std::make_unique<AsPrimary>(*this, from);
  remember_cap(member_, member_.config.limits.session_timeout);
  successor_ = 0;
}

// Why this broker can no longer be primary, or nothing.
std::string Replica::rival() const {
  const wire::Epoch epoch = as_primary_->primary.epoch();
  if (const Roster& roster = roster_.known(); roster.epoch != epoch) {
    return fmt::format("{} took over in epoch {}", peers_.name_of(roster.primary), roster.epoch.number);
  }
  if (member_.has_arbiter()) return {};
  for (const Peer* peer : peers_.others()) {
    if (peer->beat.led_epoch && peer->beat.epoch == epoch) {
      return peers_.name_of(*peer) + " took over in the same epoch";
    }
  }
  return {};
}

void Replica::step_down(const std::string& why) {
  member_.output.say(Severity::warning, "no longer primary: " + why);
  member_.output.greet_all = true;
  retired_ = std::move(as_primary_);
  as_standby_ = std::make_unique<AsStandby>(*this);
  next_beat_ = member_.now;
}

// To the standby this is a crash that it is told of, so it needs no rules of its own. If the standby does
// not act, this broker is still named, and takes over again.
bool Replica::hand_over(std::string_view why, std::uint64_t stored) {
  const bool arbiter_works = roster_.is_working() && !roster_.proposed();
  const BrokerId successor = as_primary_ && arbiter_works ? as_primary_->standbys.successor(stored) : 0;
  if (successor == 0) return false;
  as_primary_->primary.flush();
  as_primary_->standbys.publish();
  step_down(fmt::format("handing over to {}, since {}", peers_.name_of(successor), why));
  successor_ = successor;
  handed_over_at_ = member_.now;
  return true;
}

void Replica::beat() {
  const GroupRecord& group = member_.group();
  next_beat_ = member_.now + timing::beat;
  announced_ = roster_.known();
  if (as_primary_) as_primary_->standbys.publish();
  member_.publish(peer::Beat{.process = member_.config.process,
                             .epoch = group.epoch,
                             .primary = as_primary_ != nullptr,
                             .led_epoch = led_stored_epoch(member_, peers_),
                             .sync = member_.config.sync,
                             .arbitration = member_.config.arbitration,
                             .roster = roster_.known(),
                             .position = as_primary_ ? as_primary_->journal.position() : 0,
                             .now = member_.now + clock_offset_,
                             .successor = successor_,
                             .leaving = stop_by_ != never});
  if (member_.config.revision != wire::Revision::release_0_1) send_hellos();
  peers_.renew_silent_links();
  log_new_notes();
}

void Replica::send_hellos() {
  peer::Hello hello{.process = member_.config.process,
                    .revision = member_.config.revision,
                    .sent = member_.now,
                    .cap = member_.config.limits.session_timeout,
                    .last_commit = member_.last_commit,
                    .may_be_copy = may_be_copy(member_, peers_),
                    .former_id = member_.origin() == Origin::home ? 0 : member_.former_id};
  for (const Peer* peer : peers_.others()) {
    if (as_primary_) hello.assurance = as_primary_->standbys.assure(*peer);
    member_.send(peer->index, hello);
  }
}

void Replica::prepare_to_stop() {
  if (stop_by_ != never) return;
  stop_by_ = member_.now + timing::silence;
  next_beat_ = member_.now;
  hand_over("it is stopping");
}

bool Replica::can_stop() const {
  if (stop_by_ == never) return false;
  const bool is_awaited =
      as_standby_ && as_standby_->succession.leader() != nullptr && roster_.known().has_standby(member_.id);
  return member_.now >= stop_by_ || (successor_ == 0 && !is_awaited);
}

Time Replica::deadline() const {
  Time deadline = std::min(roster_.deadline(), member_.config.peers.empty() ? never : next_beat_);
  if (const Time own = as_primary_ ? as_primary_->primary.deadline() : never; own != never) {
    deadline = std::min(deadline, own - clock_offset_);
  }
  return deadline;
}

std::optional<StoreBatch> Replica::take_batch() {
  if (!member_.store.has_batch()) return std::nullopt;
  StoreBatch batch = member_.store.take_batch(clock_offset_);
  if (!batch.changes.empty()) member_.last_commit = group_time();
  return batch;
}

}  // namespace baton::broker

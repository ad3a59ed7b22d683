#include "broker/replica/replica.h"

#include <fmt/core.h>

#include "broker/primary/requirements.h"
#include "broker/replica/lease_bound.h"
#include "broker/replica/promotion.h"

namespace baton::broker {
namespace {

using wire::Code;

// A longer gap between turns means that this process was stopped, or starved.
constexpr Duration longest_turn = 4 * timing::beat;

wire::Refused not_primary() { return {Code::not_primary, "this broker is not primary"}; }

}  // namespace

Replica::Replica(GroupConfig config, Stored stored, Time now, MembershipRecord membership)
    : now_(now),
      clock_(stored.clock),
      has_rebooted_(stored.rebooted),
      member_(std::move(config), std::move(stored), std::move(membership)),
      as_standby_(std::make_unique<StandbyRole>(member_, output_, peers_, roster_, clock_, now)) {
  if (member_.origin() == Origin::home) return;
  output_.say(Severity::warning,
              member_.config().peers.empty()
                  ? "its data folder has a new place or address: if it is a copy, never start the original"
                  : "its data folder was moved or copied, so it joins as a new member, and does not take "
                    "over on that data while another may have the original");
}

void Replica::advance(Time now) {
  BATON_INVARIANT(!as_standby_ != !as_primary_);
  retired_.reset();
  const Duration gap = now - std::exchange(now_, now);
  if (gap > longest_turn) peers_.forgive(gap - timing::beat, now);
  peers_.advance(now);
  if (!as_primary_) return;
  if (gap > longest_turn) as_primary_->standbys().forgive(gap - timing::beat);
  as_primary_->primary().advance(group_time());
}

void Replica::receive(const Route& route, wire::ClientFrame& frame, const Access& access) {
  const std::optional<Role> role = role_needed_for(frame);
  std::visit(
      [&](auto& message) {
        if constexpr (requires { message.call; }) {
          std::optional<Refusal> refusal = role ? access.refusal_of(*role) : std::nullopt;
          if (role == Role::admin && route.bars_admin) refusal = refusal_of_relayed_admin();
          if (refusal) return output_.send(route, wire::Refused{refusal->code, refusal->text, message.call});
        }
        if constexpr (requires { as_primary_->primary().receive(route, message, access, group_time()); }) {
          if (is_serving()) return as_primary_->primary().receive(route, message, access, group_time());
          output_.send(route, not_primary());
        } else {
          answer(route, message, access);
        }
      },
      frame);
}

void Replica::withdraw_key(const std::string& key) {
  if (as_primary_) as_primary_->primary().withdraw_key(key, group_time());
}

void Replica::disconnected(const Route& route) {
  if (as_primary_) as_primary_->primary().disconnected(route, group_time());
}

void Replica::receive(std::optional<PeerIndex> via, peer::Frame& frame) {
  if (const auto* beat = std::get_if<peer::Beat>(&frame.message); beat != nullptr && via) {
    peers_.heard(*via, frame.from, *beat, now_);
  }
  const Peer* from = peers_.find(frame.from);
  if (from == nullptr) return;
  // It says nothing about the links that carry the mirror, so it does not count as a sign of life.
  if (const auto* hello = std::get_if<peer::Hello>(&frame.message)) {
    peers_.heard(from->index, *hello);
    return participant_.heard(*from, as_primary_ != nullptr);
  }
  peers_.heard(frame.from, now_);
  if (peers_.mismatch(*from)) return;
  // A broker with no data yet takes only the arbiter's word for which group it is in.
  if (member_.group().epoch.group != 0) roster_.learn(from->beat.roster);
  if (member_.is_alone()) return;
  std::visit(
      [&](auto& message) {
        if constexpr (requires { as_primary_->standbys().receive(*from, message, now_); }) {
          if (may_be_mirrored()) as_primary_->standbys().receive(*from, message, now_);
        } else if constexpr (requires { as_standby_->mirror().receive(message, now_); }) {
          if (as_standby_ && as_standby_->mirror().takes_frames_from(*from))
            as_standby_->mirror().receive(message, now_);
        }
      },
      frame.message);
}

// Until its epoch is stored, its folder is still a lone broker's, and could lead beside any mirror.
bool Replica::may_be_mirrored() const { return as_primary_ && (is_serving() || !took_over_lone_folder_); }

void Replica::membership_written() {
  Membership& membership = member_.membership();
  const MembershipRecord before = membership.stored();
  membership.written();
  announcer_.note_news(now_);
  const Arrangement& arrangement = membership.arrangement();
  if (arrangement.rank() == before.arrangement.rank()) return;
  roster_.start_over(now_);
  output_.say(Severity::info, news_of_change(member_, peers_));
  if (as_primary_ && arrangement.opening.primary != member_.id())
    step_down("another member has led the group");
}

Reconfiguration::Role Replica::role() const {
  using enum Reconfiguration::Role;
  return is_serving() ? primary : as_primary_ ? starting : standby;
}

void Replica::flush() {
  disk_.look(now_);
  if (as_standby_) act_as_standby();
  if (as_primary_) act_as_primary();
  if (as_primary_ && switchover_) switch_over_when_tested();
  if (participant_.advance(as_primary_ != nullptr)) announcer_.note_news(now_);
  if (reconfiguration_.advance(role(), now_)) announcer_.note_news(now_);
  roster_.flush(now_);
  if (member_.config().peers.empty()) return note_log_.update(self().notes(), output_);
  if (!announcer_.is_due(now_)) return;
  announcer_.beat(as_primary_.get(), {successor_, stop_by_ != never}, now_);
  peers_.renew_silent_links(now_);
  note_log_.update(self().notes(), output_);
}

void Replica::act_as_standby() {
  const bool may_lead = stop_by_ == never && !disk_.is_failing(now_);
  if (const std::optional<Takeover> takeover = as_standby_->act(may_lead, now_)) return take_over(*takeover);
  if (as_standby_->succession().leader() != nullptr || now_ >= handed_over_at_ + timing::silence)
    successor_ = 0;
}

void Replica::act_as_primary() {
  if (const Problem rival = as_primary_->rival()) return step_down(*rival);
  // Until its epoch is stored, a crash would let it follow the old primary again, beside a standby that it
  // had named. In a pair that standby is the old primary, which can then relieve it of a failing disk.
  const bool may_have_heir = is_serving() || peers_.others().size() == 1;
  as_primary_->act(may_have_heir && !reconfiguration_.is_under_way(), now_);
  if (const auto position = as_primary_->note_disk(disk_.is_failing(now_)))
    hand_over("its disk is failing", *position);
}

void Replica::take_over(const Takeover& takeover) {
  took_over_lone_folder_ = member_.has_lone_folder();
  Inheritance from = as_standby_->bequeath(takeover, std::exchange(has_rebooted_, false), group_time());
  as_standby_.reset();
  GroupRecord& group = from.ledger.group;
  if (group.primary != 0 && group.primary != member_.id())
    tally_.note(Incident::failover, group_time(), {}, {}, takeover.why);
  group.primary = member_.config().peers.empty() ? 0 : member_.id();
  output_.say(Severity::info, fmt::format("primary in epoch {}: {}", group.epoch.number, takeover.why));
  as_primary_ = std::make_unique<PrimaryRole>(member_, output_, peers_, roster_, tally_, from, clock_, now_);
  remember_cap(member_, member_.config().limits.session_timeout);
  successor_ = 0;
}

void Replica::step_down(const std::string& why) {
  output_.say(Severity::warning, "no longer primary: " + why);
  output_.greet_all = true;
  switchover_.reset();
  retired_ = std::move(as_primary_);
  as_standby_ = std::make_unique<StandbyRole>(member_, output_, peers_, roster_, clock_, now_);
  announcer_.note_news(now_);
}

// To the standby this is a crash that it is told of, so it needs no rules of its own. If the standby does
// not act, this broker is still named, and takes over again.
bool Replica::hand_over(std::string_view why, std::uint64_t stored) {
  const bool arbiter_works =
      roster_.is_working() && !roster_.proposed() && !member_.membership().is_changing();
  const BrokerId successor =
      as_primary_ && arbiter_works ? as_primary_->standbys().successor(stored, now_) : 0;
  if (successor == 0) return false;
  as_primary_->primary().flush(group_time());
  as_primary_->standbys().publish(now_);
  step_down(fmt::format("handing over to {}, since {}", peers_.name_of(successor), why));
  successor_ = successor;
  handed_over_at_ = now_;
  return true;
}

void Replica::prepare_to_stop() {
  if (stop_by_ != never) return;
  stop_by_ = now_ + timing::silence;
  announcer_.note_news(now_);
  hand_over("it is stopping");
}

bool Replica::can_stop() const {
  if (stop_by_ == never) return false;
  const bool is_awaited = as_standby_ && as_standby_->succession().leader() != nullptr &&
                          roster_.known().has_standby(member_.id());
  return now_ >= stop_by_ || (successor_ == 0 && !is_awaited);
}

Time Replica::deadline() const {
  return std::min({roster_.deadline(), announcer_.deadline(),
                   as_primary_ ? clock_.moment_of(as_primary_->primary().deadline(group_time())) : never});
}

void Replica::answer(const Route& route, const wire::Status& status, const Access& access) {
  // A reader's key may ask, but must not be able to cause a takeover.
  if (status.stranded && access.role >= Role::user && as_standby_)
    as_standby_->succession().client_asked(now_);
  wire::Report reply = self().report();
  reply.call = status.call;
  output_.send(route, std::move(reply));
}

// Both orders name the epoch that they are meant to end, so a repeat finds its work done.
void Replica::answer(const Route& route, const wire::Switchover& order, const Access& /*access*/) {
  if (!is_serving()) return output_.send(route, not_primary());
  const wire::Epoch epoch = as_primary_->primary().epoch();
  if (epoch.number > order.epoch) return output_.send(route, wire::Answer{order.call, epoch, true});
  switchover_ = {route, order.call, switchover_ ? switchover_->given : now_};
}

// A primary that stepped down while the arbiter could not write would leave the group with none.
void Replica::switch_over_when_tested() {
  if (roster_.is_working() && !roster_.tested_since(switchover_->given, now_)) return;
  const Order order = *std::exchange(switchover_, std::nullopt);
  const wire::Epoch epoch = as_primary_->primary().epoch();
  if (hand_over("an operator asked")) return;
  output_.send(order.route, wire::Refused{Code::not_ready,
                                          "a switchover needs an in-sync standby and a working arbiter: " +
                                              roster_.failure().value_or("see baton status"),
                                          order.call, epoch});
}

void Replica::answer(const Route& route, const wire::Promote& order, const Access& /*access*/) {
  const wire::Epoch epoch = member_.group().epoch;
  if (as_primary_ && epoch.number > order.epoch) {
    if (is_serving()) output_.send(route, wire::Answer{order.call, epoch, true});
    return;
  }
  // The order is repeated, so it can wait for what the members have to say.
  if (std::ranges::any_of(peers_.others(), &Peer::awaits_hello)) return;
  const Peer* leader = as_standby_ ? as_standby_->succession().leader() : nullptr;
  if (Problem objection = objection_to_promotion(member_, peers_, roster_, as_primary_ != nullptr, leader))
    return output_.send(route, wire::Refused{Code::not_ready, std::move(*objection), order.call, epoch});
  if (as_primary_) step_down("it is starting a new epoch, to give the arbiter a record again");
  as_standby_->succession().force(now_);
}

void Replica::answer(const Route& route, const wire::Reconfigure& order, const Access& /*access*/) {
  if (as_standby_ && as_standby_->succession().leader() != nullptr) return output_.send(route, not_primary());
  reconfiguration_.order(route, order, role(), now_);
}

// The history is on the disk, so the shell answers.
void Replica::answer(const Route& route, const wire::ListHistory& query, const Access& access) {
  output_.history_questions.push_back(
      {route, query, access, member_.is_alone() ? 1 : member_.config().peers.size() + 1});
}

// The shell has opened the outer one.
void Replica::answer(const Route& route, const wire::Bundle& /*inner*/, const Access& /*access*/) {
  output_.send(route, wire::Refused{Code::malformed, "a bundle cannot be inside another"});
}

SelfReport Replica::self() const {
  return {.member = member_,
          .peers = peers_,
          .roster = roster_,
          .disk = disk_,
          .reconfiguration = reconfiguration_,
          .as_standby = as_standby_.get(),
          .as_primary = as_primary_.get(),
          .is_serving = is_serving(),
          .is_stopping = stop_by_ != never,
          .now = now_,
          .group_time = group_time()};
}

}  // namespace baton::broker

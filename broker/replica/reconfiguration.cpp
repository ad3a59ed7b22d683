#include "broker/replica/reconfiguration.h"

#include <fmt/core.h>

#include "broker/replica/change_rules.h"
#include "common/base/text.h"

namespace baton::broker {
namespace {

using namespace std::chrono_literals;

// Less than a client waits by default, so that an operator is told the cause.
constexpr Duration attempt_limit = 4s;
constexpr Duration settling_limit = 2s;
constexpr Duration form_group_interval = 250ms;
constexpr std::size_t orders_limit = 64;

std::string description_of(const Arrangement& target) {
  return target.alone ? "one broker" : "--arbiter " + escaped(target.arbiter.text);
}

}  // namespace

void Reconfiguration::order(const Route& route, const wire::Reconfigure& order, Role role, Time now) {
  const Order given{route, order.call};
  if (std::ranges::count(answered_, given) != 0) return answer(given, last_refusal_);
  if (std::ranges::count(orders_, given) != 0 || orders_.size() >= orders_limit) return;
  Arrangement target;
  try {
    target = target_of(order);
  } catch (const std::invalid_argument& error) {
    return output_.send(route, wire::Refused{wire::Code::invalid, error.what(), order.call});
  }
  if (attempt_ && attempt_->target.arbiter == target.arbiter) return orders_.push_back(given);
  if (member_.seeks_group()) {
    return answer(given,
                  "this lone broker is still to form the group that its flags describe: see baton "
                  "status, and restart it with other flags if they are wrong");
  }
  if (is_under_way())
    return answer(given, "a change to " + description_of(attempt_->target) + " is under way");
  if (attempt_ || role == Role::starting || awaits_members()) return;
  const Membership& membership = member_.membership();
  if (role == Role::primary && !member_.has_arbiter() && membership.arbiter() == target.arbiter)
    return answer(given, std::nullopt);
  if (order.changes < membership.arrangement().changes && membership.arbiter() != target.arbiter)
    return answer(
        given, "another change came first: see baton status, and run the command again if you still want it");
  orders_.push_back(given);
  begin(std::move(target), role == Role::primary, now);
}

Arrangement Reconfiguration::target_of(const wire::Reconfigure& order) const {
  if (order.arbiter.empty()) return {.alone = true};
  return {.arbiter = member_.config().name_arbiter(order.arbiter)};
}

// Just after a start, what the members have to say may still be on its way.
bool Reconfiguration::awaits_members() const {
  return member_.membership().is_changing() || std::ranges::any_of(peers_.others(), &Peer::awaits_hello);
}

void Reconfiguration::form_group(Time now) {
  if (now < form_group_at_ || awaits_members()) return;
  if (!roster_.read_since(form_group_at_, now) && !roster_.failure()) return;
  // A record of its own is from a forced promotion, with which it carries on.
  if (roster_.is_confirmed()) return;
  begin({.arbiter = member_.membership().flag()}, false, now);
}

void Reconfiguration::begin(Arrangement target, bool as_primary, Time now) {
  target.changes = member_.membership().arrangement().changes + 1;
  target.opening = opening_of_new_series();
  attempt_ = {std::move(target), as_primary, now + attempt_limit};
  if (Problem obstacle = obstacle_to_change(member_, peers_, roster_, as_primary, attempt_->target))
    return end(std::move(obstacle));
  if (attempt_->target.arbiter.arbitration == Arbitration::none) return gather();
  attempt_->call = candidate_.ask({.arbiter = attempt_->target.arbiter.text});
}

// The series is as good as random, so that one from an attempt that was called off is never met again.
Roster Reconfiguration::opening_of_new_series() {
  const std::uint64_t seed = member_.config().process + ++series_drawn_;
  const std::uint64_t series = (seed * 0x9e3779b97f4a7c15 >> 34) + 1;
  return {member_.group().epoch, series << Roster::series_shift, member_.id()};
}

bool Reconfiguration::advance(Role role, Time now) {
  const bool forms_group = role == Role::standby && member_.seeks_group();
  if (!forms_group) needs_.reset();
  if (forms_group && !attempt_) form_group(now);
  if (attempt_) proceed(role, now);
  if (forms_group && has_news_) form_group_at_ = now + form_group_interval;
  return std::exchange(has_news_, false);
}

void Reconfiguration::proceed(Role role, Time now) {
  Attempt& attempt = *attempt_;
  Membership& membership = member_.membership();
  if (attempt.stage == Stage::storing) {
    if (membership.is_changing()) return;
    attempt.stage = Stage::settling;
    attempt.give_up_at = now + settling_limit;
    has_news_ = true;
  }
  if (attempt.stage == Stage::settling) {
    if (has_settled(role) || now >= attempt.give_up_at) end(std::nullopt);
    return;
  }

  if (attempt.as_primary != (role != Role::standby) ||
      attempt.target.opening.epoch != member_.group().epoch ||
      membership.latest().arrangement.changes + 1 != attempt.target.changes) {
    return end("the primary changed meanwhile, and nothing else did: run the command again");
  }
  if (Problem obstacle = obstacle_to_change(member_, peers_, roster_, attempt.as_primary, attempt.target))
    return end(std::move(obstacle));
  if (now >= attempt.give_up_at) return end(why_late());

  if (attempt.stage != Stage::gathering) {
    const std::optional<ArbiterReply> reply = candidate_.take(attempt.call);
    if (!reply) return;
    if (reply->failure) return end(reply->failure);
    if (attempt.stage == Stage::opening && reply->roster == attempt.target.opening) return gather();
    return open_at_candidate(reply->roster);
  }

  for (const Peer* peer : peers_.others()) {
    if (peer->hello && peer->hello->standing.objection.attempt == attempt.id)
      return end(peers_.name_of(*peer) + " objects: " + printable(peer->hello->standing.objection.text));
  }
  if (membership.stored().attempts < attempt.id.number || first_unpledged() != nullptr) return;
  attempt.stage = Stage::storing;
  membership.adopt(attempt.target, false);
  output_.say(Severity::info, "every member is ready for the change to " + description_of(attempt.target));
}

void Reconfiguration::open_at_candidate(const Roster& found) {
  Attempt& attempt = *attempt_;
  Arrangement& target = attempt.target;
  if (Problem obstacle = obstacle_in_record(member_, found, target.arbiter)) return end(std::move(obstacle));
  target.opening = opening_of_new_series();
  // Under another address it may be a copy of the arbiter in use, so that gets a new series like any other.
  if (!found.empty() && member_.membership().owns(found) && found.epoch == member_.group().epoch &&
      target.arbiter == member_.membership().arbiter()) {
    if (roster_.is_confirmed()) return end(std::nullopt);
    // The record must stay good if this is called off.
    target.opening.version = std::max(found.version, roster_.known().version) + 1;
  }
  attempt.stage = Stage::opening;
  attempt.call = candidate_.ask({.expected = found, .next = target.opening, .arbiter = target.arbiter.text});
}

// The attempt's number is stored before it is told, so that after a restart it counts as ended.
void Reconfiguration::gather() {
  attempt_->stage = Stage::gathering;
  attempt_->id = {member_.group().epoch.number, ++member_.membership().edit().attempts, member_.id()};
  const std::string target = description_of(attempt_->target);
  output_.say(Severity::info, member_.has_lone_folder() ? "proposing to form a group with " + target
                              : attempt_->as_primary
                                  ? "proposing a change to " + target
                                  : "proposing a change to " + target + ", with no primary");
}

const Peer* Reconfiguration::first_unpledged() const {
  for (const Peer* peer : members_to_ask(member_, peers_, roster_, attempt_->as_primary)) {
    if (!peer->hello || peer->hello->standing.pledge != Pledge{attempt_->id, true}) return peer;
  }
  return nullptr;
}

std::string Reconfiguration::why_late() const {
  if (attempt_->stage != Stage::gathering) return escaped(attempt_->target.arbiter.text) + " does not answer";
  const Peer* peer = first_unpledged();
  if (peer == nullptr || member_.membership().stored().attempts < attempt_->id.number)
    return "this broker's disk is too slow: see baton status";
  return peers_.name_of(*peer) +
         " has not agreed in time: check that it reaches the new arbiter, and its disk";
}

// The operator is answered once the group can survive a failure again.
bool Reconfiguration::has_settled(Role role) const {
  const Arrangement& target = attempt_->target;
  return role == Role::primary && std::ranges::all_of(peers_.others(), [&](const Peer* peer) {
           if (!peer->is_live || !peer->hello) return true;
           return target.alone ? peer->hello->standing.removed : roster_.known().has_standby(peer->id);
         });
}

void Reconfiguration::end(Problem refusal) {
  if (refusal && member_.seeks_group()) {
    needs_ = "its data is a lone broker's, and it cannot form a group yet: " + *refusal;
  } else if (refusal) {
    output_.say(Severity::warning,
                fmt::format("no change to {}: {}", description_of(attempt_->target), *refusal));
  }
  attempt_.reset();
  has_news_ = true;
  answered_ = std::exchange(orders_, {});
  last_refusal_ = std::move(refusal);
  for (const Order& order : answered_) answer(order, last_refusal_);
}

void Reconfiguration::answer(const Order& order, const Problem& refusal) {
  const wire::Epoch epoch = member_.group().epoch;
  if (!refusal) return output_.send(order.route, wire::Answer{order.call, epoch, true});
  output_.send(order.route, wire::Refused{wire::Code::not_ready, *refusal, order.call, epoch});
}

void Reconfiguration::describe(peer::Standing& standing) const {
  standing.ended = member_.membership().stored().attempts;
  if (!is_under_way() || attempt_->id.number == 0 || standing.ended < attempt_->id.number) return;
  standing.ended = attempt_->id.number - 1;
  standing.attempt = attempt_->id;
  standing.proposal = attempt_->target;
}

}  // namespace baton::broker

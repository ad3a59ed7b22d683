// The operations that are about the brokers themselves.
#include <fmt/core.h>

#include <algorithm>

#include "client/src/engine_slot.h"
#include "client/src/operations.h"
#include "common/base/text.h"

namespace baton::detail {

// What the brokers of a list say of themselves.
struct Survey {
  std::vector<BrokerStatus> brokers;
  std::optional<client::Link> newest;  // The broker with the newest commit, if any answered.
  wire::Revision revision{};           // The newest that that one understands.
  std::uint64_t changes = 0;           // The most that any has seen.
};

namespace {

BrokerStatus status_of(std::string address, const wire::Report* report) {
  if (report == nullptr) return {std::move(address)};
  BrokerStatus status{std::move(address),
                      report->primary ? Role::primary : Role::standby,
                      report->epoch.number,
                      report->in_sync,
                      printable(report->version),
                      report->sessions,
                      report->holds,
                      report->waits};
  status.group = report->epoch.group;
  for (const std::string& note : report->notes) status.notes.push_back(printable(note));
  return status;
}

Survey survey_of(const std::vector<std::string>& addresses, const client::Outcome& outcome) {
  const auto rank = [](const wire::Report& report) {
    return std::tuple(report.epoch.number, report.primary, report.led_epoch, report.last_commit,
                      report.in_sync);
  };
  Survey survey;
  const wire::Report* newest = nullptr;
  for (client::Link link = 0; link < outcome.replies.size(); ++link) {
    const auto* report = std::get_if<wire::Report>(&outcome.replies[link]);
    survey.brokers.push_back(status_of(addresses[link], report));
    if (report != nullptr) survey.changes = std::max(survey.changes, report->changes);
    if (report == nullptr || (newest != nullptr && rank(*report) <= rank(*newest))) continue;
    newest = report;
    survey.newest = link;
    survey.revision = report->revision;
  }
  if (survey.newest) survey.brokers[*survey.newest].promotion_discards = printable(newest->discards);
  return survey;
}

// The broker that an order is for. Epochs of different groups do not compare.
client::Link foremost(const Survey& survey) {
  if (!survey.newest) throw Error(ErrorCode::unavailable, "no broker answered. Is batond running?");
  const BrokerStatus& chosen = survey.brokers[*survey.newest];
  for (const BrokerStatus& other : survey.brokers) {
    if (other.group == 0 || other.group == chosen.group) continue;
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} and {} belong to different groups: list the members of one only",
                            escaped(chosen.address), escaped(other.address)));
  }
  return *survey.newest;
}

}  // namespace

Operation<std::vector<BrokerStatus>> Operations::status(Client& client) {
  Enter enter(engine_of(client));
  const std::vector<std::string> addresses = client.slot_->brokers();
  client::Core& core = (co_await enter).core();
  const client::Outcome& reports = co_await OutcomeOf(core.status());
  co_return survey_of(addresses, reports).brokers;
}

Operation<BrokerStatus> Operations::switchover(Client& client) {
  Enter enter(engine_of(client));
  const std::vector<std::string> addresses = client.slot_->brokers();
  client::GroupCore& group = (co_await enter).core().group_for(client::Feature::oversight);
  const Survey before = survey_of(addresses, co_await OutcomeOf(group.status()));
  const client::Id order = group.query(wire::Switchover{0, before.brokers[foremost(before)].epoch});
  co_await OutcomeOf(order);
  const Survey after = survey_of(addresses, co_await OutcomeOf(group.status()));
  co_return after.brokers[foremost(after)];
}

Operation<BrokerStatus> Operations::force_promote(Client& client) {
  Enter enter(engine_of(client));
  const std::vector<std::string> addresses = client.slot_->brokers();
  client::GroupCore& group = (co_await enter).core().group_for(client::Feature::oversight);
  const Survey before = survey_of(addresses, co_await OutcomeOf(group.status()));
  const client::Link chosen = foremost(before);
  const client::Id order = group.query(wire::Promote{0, before.brokers[chosen].epoch}, chosen);
  co_await OutcomeOf(order);
  const Survey after = survey_of(addresses, co_await OutcomeOf(group.status()));
  co_return after.brokers[chosen];
}

Operation<BrokerStatus> Operations::reconfigure(Client& client, const std::optional<std::string>& arbiter) {
  wire::Reconfigure request{0, arbiter.value_or("")};
  if (arbiter && arbiter->empty()) throw Error(ErrorCode::invalid_argument, "the arbiter is empty: name one");
  Enter enter(engine_of(client));
  const std::vector<std::string> addresses = client.slot_->brokers();
  client::GroupCore& group = (co_await enter).core().group_for(client::Feature::oversight);
  const Survey before = survey_of(addresses, co_await OutcomeOf(group.status()));
  const client::Link chosen = foremost(before);
  if (before.revision < wire::Revision::release_0_2)
    throw Error(ErrorCode::protocol, escaped(addresses[chosen]) + " runs release 0.1: upgrade it first");
  request.changes = before.changes;
  // A group that has lost its arbiter may have no primary, and then the last one can make the change.
  const bool is_leaderless = !before.brokers[chosen].promotion_discards.empty();
  const client::Id order = group.query(request, is_leaderless ? std::optional(chosen) : std::nullopt);
  co_await OutcomeOf(order);
  const Survey after = survey_of(addresses, co_await OutcomeOf(group.status()));
  co_return after.brokers[foremost(after)];
}

}  // namespace baton::detail

// The calls of a Client that are about the brokers themselves.
#include <baton/client.h>
#include <fmt/core.h>

#include <algorithm>

#include "client/src/engine_slot.h"
#include "common/base/text.h"

namespace baton {
namespace {

using client::Core;
using client::Feature;
using detail::Engine;
using detail::engine_of;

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

// What the brokers of a list say of themselves.
struct Survey {
  std::vector<BrokerStatus> brokers;
  std::optional<client::Link> newest;  // The broker with the newest commit, if any answered.
};

Survey survey_of(std::vector<std::string> addresses, const client::Outcome& outcome) {
  const auto rank = [](const wire::Report& report) {
    return std::tuple(report.epoch.number, report.primary, report.led_epoch, report.last_commit,
                      report.in_sync);
  };
  Survey survey;
  const wire::Report* newest = nullptr;
  for (client::Link link = 0; link < outcome.replies.size(); ++link) {
    const auto* report = std::get_if<wire::Report>(&outcome.replies[link]);
    survey.brokers.push_back(status_of(std::move(addresses[link]), report));
    if (report == nullptr || (newest != nullptr && rank(*report) <= rank(*newest))) continue;
    newest = report;
    survey.newest = link;
  }
  if (survey.newest) survey.brokers[*survey.newest].promotion_discards = printable(newest->discards);
  return survey;
}

Survey take_survey(const std::unique_ptr<detail::EngineSlot>& slot) {
  const std::shared_ptr<Engine> engine = engine_of(slot);
  return survey_of(slot->brokers(), engine->call([](Core& core) { return core.status(); }));
}

Survey take_survey_for_order(const std::unique_ptr<detail::EngineSlot>& slot) {
  engine_of(slot)->tell([](Core& core) { core.group_for(Feature::oversight); });
  return take_survey(slot);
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

std::vector<BrokerStatus> Client::status() { return take_survey(slot_).brokers; }

BrokerStatus Client::switchover() {
  const Survey before = take_survey_for_order(slot_);
  const wire::Switchover order{0, before.brokers[foremost(before)].epoch};
  engine_of(slot_)->call([&](Core& core) { return core.group_for(Feature::oversight).query(order); });
  const Survey after = take_survey(slot_);
  return after.brokers[foremost(after)];
}

BrokerStatus Client::force_promote() {
  const Survey before = take_survey_for_order(slot_);
  const client::Link chosen = foremost(before);
  engine_of(slot_)->call([&](Core& core) {
    return core.group_for(Feature::oversight).query(wire::Promote{0, before.brokers[chosen].epoch}, chosen);
  });
  return status()[chosen];
}

}  // namespace baton

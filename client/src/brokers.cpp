// The calls of a Client that are about the brokers themselves.
#include <baton/client.h>

#include <algorithm>

#include "client/src/engine_slot.h"
#include "common/text.h"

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
  for (const std::string& note : report->notes) status.notes.push_back(printable(note));
  return status;
}

// The broker with the newest data.
std::size_t foremost(const std::vector<BrokerStatus>& brokers) {
  const auto rank = [](const BrokerStatus& broker) {
    return std::tuple(broker.role != Role::unreachable, broker.epoch, broker.role == Role::primary,
                      broker.in_sync);
  };
  const auto best =
      std::max_element(brokers.begin(), brokers.end(), [&](auto& a, auto& b) { return rank(a) < rank(b); });
  if (best->role == Role::unreachable)
    throw Error(ErrorCode::unavailable, "no broker answered. Is batond running?");
  return best - brokers.begin();
}

}  // namespace

std::vector<BrokerStatus> Client::status() {
  const std::shared_ptr<Engine> engine = engine_of(slot_);
  std::vector<std::string> addresses = slot_->brokers();
  const client::Outcome outcome = engine->call([](Core& core) { return core.status(); });
  std::vector<BrokerStatus> brokers;
  for (const wire::BrokerFrame& reply : outcome.replies) {
    brokers.push_back(status_of(std::move(addresses[brokers.size()]), std::get_if<wire::Report>(&reply)));
  }
  return brokers;
}

BrokerStatus Client::switchover() {
  std::vector<BrokerStatus> brokers = status();
  const wire::Switchover order{0, brokers[foremost(brokers)].epoch};
  engine_of(slot_)->call([&](Core& core) { return core.group_for(Feature::oversight).query(order); });
  brokers = status();
  return brokers[foremost(brokers)];
}

BrokerStatus Client::force_promote() {
  const std::vector<BrokerStatus> brokers = status();
  const client::Link chosen = foremost(brokers);
  engine_of(slot_)->call([&](Core& core) {
    return core.group_for(Feature::oversight).query(wire::Promote{0, brokers[chosen].epoch}, chosen);
  });
  return status()[chosen];
}

}  // namespace baton

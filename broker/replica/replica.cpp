#include "broker/replica/replica.h"

#include "common/overloaded.h"

namespace baton::broker {

Replica::Replica(const Limits& limits, Stored stored, std::uint64_t wall_clock, Time now)
    : clock_offset_(stored.clock_offset) {
  GroupRecord& group = stored.ledger.group;
  if (group.epoch.number == 0) group = {{stored.broker, 0}, wall_clock};
  ++group.epoch.number;
  primary_.emplace(journal_, output_, limits, Inheritance{std::move(stored.ledger)}, now + clock_offset_);
}

void Replica::advance(Time now) { primary_->advance(now + clock_offset_); }

void Replica::receive(const Route& route, wire::ClientFrame& frame) {
  std::visit(Overloaded{[&](const wire::Status& status) {
    output_.send(route, report(status.call)); },
                        [&](auto& other) requires(!std::is_same_v<decltype(other), wire::Status&>) {
                          if (primary_->serving()) return primary_->receive(route, other);
                          output_.send(route, wire::Refused{wire::Code::not_primary, "this broker is starting"});
}
}  // namespace baton::broker
,
             frame);
}

void Replica::disconnected(const Route& route) { primary_->disconnected(route); }

void Replica::store_progressed(std::uint64_t ticket, std::string failure) {
  if (failure != store_.failure()) {
    output_.say(Severity::warning, failure.empty() ? "the store works again" : failure);
  }
  store_.report(ticket, std::move(failure));
}

void Replica::flush() { primary_->flush(); }

Time Replica::deadline() const {
  const Time deadline = primary_->deadline();
  return deadline == never ? never : deadline - clock_offset_;
}

std::optional<StoreBatch> Replica::take_batch() {
  if (!store_.has_batch()) return std::nullopt;
  return store_.take_batch(clock_offset_);
}

wire::Report Replica::report(wire::Id call) const {
  wire::Report report{call, primary_->epoch(), primary_->serving(), false, BATON_VERSION};
  primary_->describe(report);
  if (!store_.failure().empty()) report.notes.push_back(store_.failure());
  return report;
}

}  // namespace baton::broker

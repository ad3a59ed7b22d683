#include "bench/scale/fleet.h"

#include <array>

#include "bench/interrupt.h"
#include "bench/scale/instruments.h"
#include "common/system/clock.h"
#include "common/wire/codec.h"

namespace baton::bench {
namespace {

constexpr Duration beat_interval = Holder::timeout / 4;
constexpr Duration heartbeat_delay = beat_interval / 25;  // As long as a relay lets one wait for company.

}  // namespace

Fleet::Line::Line(const Address& address, Carrier& user, detail::Poller poller)
    : connection(address, *user.options, 0, poller), carrier(user) {}

Fleet::Fleet() : epoll_(epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll") {}

void Fleet::add_clients(const std::string& address, std::size_t count) {
  for (; count > 0; --count) add({.count = 1, .addresses = {Address::parse(address)}, .options = &plain_});
}

void Fleet::add_relay(const ClientOptions& group, std::size_t count) {
  detail::ConnectionOptions& options = keyed_.emplace_back(plain_);
  options.credentials = {read_key_pair(group.key), {read_public_key(group.broker_keys.front())}};
  Carrier carrier{.count = count, .is_relay = true, .options = &options};
  for (const std::string& broker : group.brokers) carrier.addresses.push_back(Address::parse(broker));
  add(std::move(carrier));
  relays_.push_back(&carriers_.back());
}

void Fleet::add(Carrier carrier) {
  carrier.first = holders_.size();
  Carrier& added = carriers_.emplace_back(std::move(carrier));
  while (holders_.size() < added.first + added.count) {
    holders_.emplace_back(holders_.size());
    carrier_of_.push_back(&added);
  }
}

void Fleet::start() {
  started_ = BootClock::now();
  for (Time progress = started_; holding_ < holders_.size();) {
    const std::size_t before = holding_;
    admit_some();
    step();
    if (holding_ != before) progress = BootClock::now();
    require(BootClock::now() < progress + test::patience, "the sessions stopped getting their locks");
  }
}

// Within a listener's backlog, past which a connection would wait a second to try again.
void Fleet::admit_some() {
  while (admitted_ < holders_.size() &&
         admitted_ < holding_ + (carrier_of_[admitted_]->is_relay ? 1024 : 64)) {
    Carrier& carrier = *carrier_of_[admitted_];
    for (const Address& address : std::exchange(carrier.addresses, {}))
      lines_.emplace_back(address, carrier, detail::Poller{epoll_.get(), lines_.size()});
    send(admitted_++);
  }
}

void Fleet::run_for(Duration span) {
  for (const Time end = BootClock::now() + span; BootClock::now() < end;) step();
}

void Fleet::run_until_attached_after(std::uint64_t epoch) {
  for (std::size_t index = 0; index < holders_.size(); ++index) {
    const wire::Epoch& known = carrier_of_[index]->epoch;
    while (known.number <= epoch || !holders_[index].is_attached_in(known)) step();
  }
}

void Fleet::step() {
  throw_if_interrupted();
  send_bundles();
  std::array<epoll_event, 256> events{};
  const int count = epoll_wait(epoll_.get(), events.data(), events.size(), 1);
  for (int index = 0; index < count; ++index) {
    Line& line = lines_[events.at(index).data.u64];
    line.connection.receive([&](std::string_view bytes) { take(line, bytes); });
  }
  beat(BootClock::now());
}

void Fleet::beat(Time now) {
  const auto due = static_cast<std::uint64_t>((now - started_) * holders_.size() / beat_interval);
  for (; beats_ < due; ++beats_) {
    // A prime stride mixes the relays' clients, as their own clocks would.
    const std::size_t holder = beats_ * 1'000'003 % holders_.size();
    require(!holders_[holder].has_lost_lease(now), "a holder's lease ran out");
    if (holder < admitted_) send(holder, heartbeat_delay);
  }
}

void Fleet::send(std::size_t holder, Duration delay) {
  Carrier& carrier = *carrier_of_[holder];
  if (carrier.primary == nullptr) return;
  const Time now = BootClock::now();
  std::string bytes = encode(holders_[holder].next_frame(carrier.epoch, now));
  if (!carrier.is_relay) return static_cast<void>(carrier.primary->connection.send(bytes));
  carrier.parcels.add({holder + 1, std::move(bytes)});
  carrier.send_at = std::min(carrier.send_at, carrier.parcels.has_full_load() ? now : now + delay);
}

void Fleet::send_bundles() {
  const Time now = BootClock::now();
  for (Carrier* relay : relays_) {
    if (relay->send_at > now) continue;
    relay->send_at = never;
    for (ParcelQueue::Load& load : relay->parcels.take())
      relay->primary->connection.send(encode(wire::Bundle{std::move(load)}));
  }
}

// A member greets its clients when they connect, and again when it becomes primary.
void Fleet::take(Line& line, std::string_view bytes) {
  if (bytes.empty()) return static_cast<void>(line.connection.send(encode(wire::Status{})));
  const wire::BrokerFrame frame = decode_broker_frame(bytes);
  Carrier& carrier = line.carrier;
  if (const auto* report = std::get_if<wire::Report>(&frame)) {
    if (!report->primary || report->epoch.number <= carrier.epoch.number) return;
    carrier.primary = &line;
    carrier.epoch = report->epoch;
    for (std::size_t holder = carrier.first; holder < std::min(carrier.first + carrier.count, admitted_);
         ++holder)
      send(holder);
  } else if (const auto* deliveries = std::get_if<wire::Deliveries>(&frame)) {
    for (const wire::Parcel& parcel : deliveries->parcels)
      take(parcel.client - 1, decode_broker_frame(parcel.frame));
  } else {
    take(carrier.first, frame);
  }
}

void Fleet::take(std::size_t holder, const wire::BrokerFrame& frame) {
  const bool had_lock = holders_.at(holder).has_lock();
  if (holders_[holder].take(frame)) send(holder);
  holding_ += holders_[holder].has_lock() && !had_lock ? 1 : 0;
}

}  // namespace baton::bench

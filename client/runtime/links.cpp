#include "client/runtime/links.h"

#include <array>

#include "common/base/text.h"
#include "common/wire/codec.h"

namespace baton::detail {
namespace {

constexpr std::uint64_t interrupt_bit = std::uint64_t{1} << most_brokers;

std::uint64_t bit_of(client::Link link) { return std::uint64_t{1} << link; }

}  // namespace

Links::Links(const std::vector<Address>& brokers, ConnectionOptions options,
             const std::shared_ptr<Doorbell>& looked_up)
    : options_(std::move(options)), epoll_(epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll") {
  Poller{epoll_.get(), interrupt_bit}.control(EPOLL_CTL_ADD, interrupt_.fd());
  for (const Address& broker : brokers)
    links_.emplace_back(broker, options_, Poller{epoll_.get(), bit_of(links_.size())}, looked_up);
}

std::uint64_t Links::wait(int timeout_ms) const {
  std::array<epoll_event, 8> events{};
  const int count = epoll_wait(epoll_.get(), events.data(), events.size(), timeout_ms);
  std::uint64_t ready = 0;
  for (int index = 0; index < count; ++index) ready |= events.at(index).data.u64;
  return ready & ~interrupt_bit;
}

void Links::set_interrupted(bool interrupted) {
  if (std::exchange(interrupted_, interrupted) != interrupted)
    interrupted ? interrupt_.ring() : interrupt_.clear();
}

void Links::send(client::LinkUser& core) {
  client::Output& output = core.output();
  for (const client::Link link : std::exchange(output.reconnect, {})) links_[link].renew();
  for (const auto& [link, frame] : output.frames) {
    if (links_[link].send(encode(frame))) continue;
    core.send_failed(link);
    if (const auto problem = links_[link].local_problem()) core.note_problem(link, *problem);
  }
  output.frames.clear();
}

void Links::receive(std::uint64_t links, client::LinkUser& core) {
  for (client::Link link = 0; links >> link != 0; ++link) {
    if ((links & bit_of(link)) == 0) continue;
    links_[link].receive([&core, link](std::string_view message) {
      core.advance(BootClock::now());
      try {
        message.empty() ? core.greeted(link) : core.receive(link, decode_broker_frame(message));
      } catch (const DecodeError& error) {
        core.garbled(link, client::error_for(error.code(), error.what()));
      }
    });
    if (links_[link].is_down()) core.link_down(link);
    report_key_trouble(link, core);
  }
}

void Links::report_key_trouble(client::Link link, client::LinkUser& core) {
  const std::string& name = links_[link].name();
  switch (links_[link].key_trouble()) {
    case KeyTrouble::none:
      return;
    case KeyTrouble::missing:
      return core.garbled(link,
                          {ErrorCode::not_permitted, name + " demands keys: give `key` and `broker_keys`"});
    case KeyTrouble::unknown:
      return core.garbled(
          link, {ErrorCode::not_permitted,
                 name + " refuses this key: its config must give it the role reader, user or admin"});
    case KeyTrouble::suspected:
      return core.note_problem(link, name +
                                         " hangs up in the handshake. Keys are the likely cause: it has "
                                         "none, or not one that is in `broker_keys`");
  }
}

void Links::close() { links_.clear(); }

void Links::finish_lookups(client::LinkUser& core) {
  for (client::Link link = 0; link < links_.size(); ++link) {
    links_[link].finish_lookup();
    if (const auto problem = links_[link].local_problem()) core.note_problem(link, *problem);
  }
}

}  // namespace baton::detail

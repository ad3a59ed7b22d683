#include "broker/server/authenticator.h"

#include <fmt/core.h>

#include <array>
#include <cstring>

#include "broker/server/log.h"
#include "common/base/text.h"

namespace baton::broker {

Authenticator::Authenticator(zmq::context_t& context, const Keyring& keyring, Keyring::Door door)
    : keyring_(keyring), door_(door) {
  if (!keyring.has_keys()) return;
  socket_ = make_socket(context, zmq::socket_type::rep);
  socket_.bind("inproc://zeromq.zap.01");
  thread_ = std::jthread([this] { run(); });
}

void Authenticator::run() {
  std::vector<zmq::pollitem_t> items{{socket_.handle(), 0, ZMQ_POLLIN, 0},
                                     {nullptr, stop_.fd(), ZMQ_POLLIN, 0}};
  while (items.back().revents == 0) {
    std::vector<zmq::message_t> request;
    for (zmq::message_t part; try_receive(socket_, part);) {
      if (!request.emplace_back(std::exchange(part, {})).more()) break;
    }
    if (!request.empty()) answer(request);
    despite_signals([&] { return zmq::poll(items); });
  }
}

// The parts are the version, an id, the domain, the address, the routing id, the mechanism and the key.
void Authenticator::answer(const std::vector<zmq::message_t>& request) {
  PublicKey key{};
  const bool has_key = request.size() == 7 && request[6].size() == key.size();
  if (has_key) std::memcpy(key.data(), request[6].data(), key.size());
  const bool admitted = has_key && keyring_.admits(key, door_);
  const std::string user = text_of(key);
  const std::array<std::string_view, 5> reply{"1.0", request.at(1).to_string_view(), admitted ? "200" : "400",
                                              "", user};
  for (const std::string_view part : reply) try_send(socket_, part, zmq::send_flags::sndmore);
  try_send(socket_, {});

  if (admitted || BootClock::now() < next_complaint_) return;
  next_complaint_ = BootClock::now() + std::chrono::seconds(1);
  log(Severity::warning,
      fmt::format("refused {} from {}: no entry of [[keys]] gives it {}", user,
                  escaped(request.at(3).to_string_view()),
                  door_ == Keyring::Door::brokers ? "the role broker" : "a client's role"));
}

}  // namespace baton::broker

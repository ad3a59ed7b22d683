#include "broker/server/client_traffic.h"

#include <fmt/core.h>

#include "broker/server/log.h"

namespace baton::broker {

void ClientTraffic::take(std::vector<ClientPort::Incoming>& batch, Time now) {
  query_shares_.begin_turn();
  triage_.begin_turn();
  for (ClientPort::Incoming& incoming : batch) {
    const Route route{std::move(incoming.connection)};
    if (incoming.has_extra_parts) {
      refuse(route, {wire::Code::malformed, ClientPort::one_part_rule}, now);
    } else {
      take(route, incoming.body.to_string_view(), keyring_.access_of(incoming.body), now);
    }
  }
  while (std::optional<Triage::Work> work = triage_.next()) pass_on(work->route, work->frame, *work->access);
}

void ClientTraffic::take(const Route& route, std::string_view bytes, const Access& access, Time now) try {
  if (bytes.size() > limits_.frame_bytes) {
    throw DecodeError(wire::Code::limit,
                      fmt::format("a message of {} bytes is too large: --max-message-bytes is {}",
                                  bytes.size(), limits_.frame_bytes));
  }
  wire::ClientFrame frame = decode_client_frame(bytes);
  if (const auto* bundle = std::get_if<wire::Bundle>(&frame); bundle != nullptr && !route.is_relayed())
    return take_bundle(route.connection, *bundle, access, now);
  const auto* requests = std::get_if<wire::Requests>(&frame);
  has_had_work_ = has_had_work_ || (requests != nullptr && !requests->items.empty());
  if (triage_.takes_now(route, frame)) return pass_on(route, frame, access);
  if (auto heartbeat = triage_.defer({route, std::move(frame), &access, bytes.size()}))
    pass_on(route, *heartbeat, access);
} catch (const DecodeError& error) {
  refuse(route, error, now);
}

void ClientTraffic::take_bundle(const ConnectionId& relay, const wire::Bundle& bundle, const Access& access,
                                Time now) {
  open_bundle(
      relay, bundle, [&](const Route& route, std::string_view bytes) { take(route, bytes, access, now); },
      [this](const Route& route) { replica_.disconnected(route); });
}

void ClientTraffic::refuse(const Route& route, const DecodeError& error, Time now) {
  replica_.output().send(route, wire::Refused{error.code(), error.what()});
  if (now < next_complaint_) return;
  next_complaint_ = now + std::chrono::seconds(1);
  log(Severity::warning, fmt::format("refused a client's message: {}", error.what()));
}

void ClientTraffic::pass_on(const Route& route, wire::ClientFrame& frame, const Access& access) {
  const bool is_list =
      std::holds_alternative<wire::List>(frame) || std::holds_alternative<wire::ListDefinitions>(frame) ||
      std::holds_alternative<wire::ListPauses>(frame) || std::holds_alternative<wire::ListHistory>(frame);
  if (!is_list && !std::holds_alternative<wire::Check>(frame)) return replica_.receive(route, frame, access);
  if (is_list && !port_.has_room_for_listing(route.connection)) return;  // The client asks again.
  query_shares_.spend(route, [&] {
    replica_.receive(route, frame, access);
    if (is_list) send_replies();  // So that it counts against the next.
  });
}

void ClientTraffic::send_replies() {
  auto& frames = replica_.output().frames;
  for (const auto& [route, frame] : frames)
    route.is_relayed() ? bundler_.add(route, frame) : port_.send(route.connection, encode(frame));
  frames.clear();
  bundler_.flush([this](const ConnectionId& relay, wire::Deliveries deliveries) {
    const bool is_large = ParcelQueue::is_large(deliveries.parcels.front());
    std::string bytes = encode(std::move(deliveries));
    is_large ? port_.send(relay, std::move(bytes)) : port_.send_even_if_full(relay, std::move(bytes));
  });
}

bool ClientTraffic::report_disconnects() {
  const std::vector<ConnectionId> closed = port_.take_disconnected();
  for (const ConnectionId& connection : closed) replica_.disconnected({connection});
  return !closed.empty();
}

}  // namespace baton::broker

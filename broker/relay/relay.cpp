#include "broker/relay/relay.h"

#include <fmt/core.h>

#include "common/wire/codec.h"

namespace baton::relay {
namespace {

using namespace std::chrono_literals;
using broker::Refusal;
using wire::Code;

// A client that has no primary searches at least once a second.
constexpr Duration search_gap = 1250ms;

// How much of one client's is passed on in a window. The shares of many could add up to more than the primary
// reads, so they shrink as it falls further behind. A list of holds goes first, since a lease waits for it.
std::size_t share_when(std::size_t unread_bytes, const wire::Requests* requests) {
  const bool is_list =
      requests != nullptr && !requests->items.empty() &&
      std::visit(
          []<class Kind>(const Kind&) {
            return std::is_same_v<Kind, wire::ListHold> || std::is_same_v<Kind, wire::ListWait>;
          },
          requests->items.front());
  if (unread_bytes < (is_list ? 4096U << 10 : 512U << 10)) return SIZE_MAX;
  return unread_bytes < 2048U << 10 ? 16U << 10 : 0;
}

// Even with no share, a client may send this much in a window. It is enough for a request or two.
constexpr std::size_t least_share_bytes = 512;

// A client beats four times in its session timeout, so waiting for company costs it a hundredth of that.
Duration delay_of_heartbeat(Duration since_last) { return std::clamp<Duration>(since_last / 25, 0ms, 50ms); }

wire::Id call_of(const wire::ClientFrame& frame) {
  return std::visit(
      [](const auto& message) -> wire::Id {
        if constexpr (requires { message.call; }) return message.call;
        return 0;
      },
      frame);
}

}  // namespace

Relay::Relay(const Config& config, Time now)
    : allows_admin_(config.allows_admin),
      most_clients_(config.most_clients),
      now_(now),
      upstream_(config.upstream, now) {}

void Relay::advance(Time now) { upstream_.advance(now_ = now); }

void Relay::receive(const ConnectionId& from, std::string_view bytes) try {
  if (bytes.size() > limits::relayed_frame_bytes) {
    throw DecodeError(Code::limit, fmt::format("a message of {} bytes is too large: a relay takes {}",
                                               bytes.size(), limits::relayed_frame_bytes));
  }
  const wire::ClientFrame frame = decode_client_frame(bytes);
  if (const auto* status = std::get_if<wire::Status>(&frame)) return answer(from, *status);
  LocalClient* client = clients_.admit(from);
  if (auto refusal = refusal_of(frame, client)) return refuse(from, std::move(*refusal), call_of(frame));
  if (std::holds_alternative<wire::Requests>(frame) || std::holds_alternative<wire::Open>(frame))
    client->wants_session = true;
  pass_on(*client, frame, bytes);
} catch (const DecodeError& error) {
  refuse(from, {error.code(), error.what()});
}

void Relay::answer(const ConnectionId& from, const wire::Status& status) {
  upstream_.check_soon();
  LocalClient* client = clients_.admit(from);
  if (client != nullptr && status.call == 0 && !has_primary()) note_vain_search(*client, status);
  if (std::optional<std::string> outage = upstream_.outage()) {
    owes_greeting_ = true;
    wire::Report report{.call = status.call, .version = BATON_VERSION, .revision = wire::latest_revision};
    report.is_relay = true;
    report.notes.push_back(std::move(*outage));
    output_.frames.emplace_back(from, encode(std::move(report)));
  } else if (status.call != 0 && client != nullptr) {
    const wire::ClientFrame question = wire::Status{status.call};  // Its asker wants today's figures.
    pass_on(*client, question, encode(question));
  } else if (upstream_.is_answering()) {
    wire::Report report = upstream_.report();
    report.call = status.call;
    report.is_relay = true;
    report.revision = std::min(report.revision, wire::latest_revision);  // It could not read a later one.
    output_.frames.emplace_back(from, encode(std::move(report)));
  } else {
    owes_greeting_ = true;
  }
}

// The relay may call itself stranded only for a client that would, which is one that needs a session and
// keeps searching. One search shows nothing, since the client may be served by another relay.
void Relay::note_vain_search(LocalClient& client, const wire::Status& status) {
  const bool is_again = now_ < std::exchange(client.searching_until, now_ + search_gap);
  if (is_again && (client.wants_session || status.stranded)) wanted_until_ = now_ + search_gap;
}

std::optional<Refusal> Relay::refusal_of(const wire::ClientFrame& frame, const LocalClient* client) const {
  if (std::holds_alternative<wire::Bundle>(frame))
    return Refusal{Code::malformed, "this is a relay too: give --broker the members of the group"};
  if (std::holds_alternative<wire::Promote>(frame))
    return Refusal{Code::not_permitted, "this is a relay: give the address of the broker to promote"};
  if (client == nullptr) {
    return Refusal{Code::limit, fmt::format("the relay has its limit of {} clients: share clients, or raise "
                                            "--max-clients and its limit on open files",
                                            most_clients_)};
  }
  const std::optional<Error> conflict = upstream_.conflict();
  if (!conflict || !std::holds_alternative<wire::Open>(frame)) return std::nullopt;
  return Refusal{Code::invalid, fmt::format("the relay's --broker is wrong: {}", conflict->what())};
}

void Relay::pass_on(LocalClient& client, const wire::ClientFrame& frame, std::string_view bytes) {
  if (std::exchange(client.window, upstream_.window()) != upstream_.window()) client.bytes = 0;
  const auto* requests = std::get_if<wire::Requests>(&frame);
  const bool is_heartbeat = requests != nullptr && requests->heartbeat;
  // All share one connection, so a flood would put the others' heartbeats behind it. Its client will repeat
  // what is dropped, and meanwhile keeps its lease.
  if (client.bytes + bytes.size() > least_share_bytes &&
      client.bytes >= share_when(upstream_.unread_bytes(), requests)) {
    ++counts_.dropped;
    if (!is_heartbeat || now_ < client.next_favour) return;
    client.next_favour = now_ + limits::shortest_session_timeout / 8;
    return queue(client.number, encode(wire::Requests{requests->epoch, requests->session, requests->secret,
                                                      requests->stamp, true, requests->ack}));
  }
  client.bytes += bytes.size();
  const wire::Stamp last =
      is_heartbeat ? std::exchange(client.last_heartbeat, requests->stamp) : wire::Stamp{};
  const bool can_wait = last != wire::Stamp{} && requests->items.empty();
  queue(client.number, std::string(bytes), can_wait ? delay_of_heartbeat(requests->stamp - last) : 0ms);
}

void Relay::queue(std::uint64_t client, std::string frame, Duration delay) {
  queue_.add({client, std::move(frame)});
  send_at_ = std::min(send_at_, queue_.has_full_load() ? now_ : now_ + delay);
}

void Relay::refuse(const ConnectionId& to, Refusal refusal, wire::Id call) {
  ++counts_.refused;
  output_.frames.emplace_back(
      to, encode(wire::Refused{refusal.code, std::move(refusal.text), call, upstream_.report().epoch}));
}

void Relay::disconnected(const ConnectionId& connection) {
  if (const std::uint64_t number = clients_.erase(connection)) queue(number, {});
}

void Relay::flush() {
  for (wire::Parcel& parcel : upstream_.take_deliveries()) {
    if (const ConnectionId* to = clients_.connection_of(parcel.client)) {
      ++counts_.frames_down;
      output_.frames.emplace_back(*to, std::move(parcel.frame));
    } else {
      queue(parcel.client, {});  // The broker missed the news, or took up an earlier frame after it.
    }
  }
  if (send_at_ <= now_) {
    send_at_ = never;
    for (ParcelQueue::Load& load : queue_.take()) {
      counts_.frames_up += load.size();
      ++counts_.bundles;
      upstream_.send({std::move(load), allows_admin_});
    }
  }
  upstream_.flush(now_ < wanted_until_);
  owes_greeting_ = upstream_.take_change() || owes_greeting_;
  if (owes_greeting_ && has_primary()) {
    owes_greeting_ = false;
    output_.greet_all = true;
  }
  // A quiet client might miss the primary too late for a standby with no arbiter to trust its copy.
  if (std::exchange(had_primary_, has_primary()) && !had_primary_) output_.greet_all = true;
}

Time Relay::deadline() const {
  const Time settled = owes_greeting_ && upstream_.settled_at() > now_ ? upstream_.settled_at() : never;
  return std::min({send_at_, upstream_.deadline(), settled});
}

std::optional<std::string> Relay::why_unready() const {
  if (const std::optional<Error> conflict = upstream_.conflict()) return conflict->what();
  return upstream_.outage();
}

}  // namespace baton::relay

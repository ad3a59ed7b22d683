#include "client/runtime/link.h"

#include <algorithm>

#include "common/base/text.h"

namespace baton::detail {

Link::Link(const Address& broker, const ConnectionOptions& options, Poller poller,
           std::shared_ptr<Doorbell> looked_up)
    : name_(escaped(broker.text())),
      options_(options),
      poller_(poller),
      lookup_(broker, std::move(looked_up)) {
  connect();
}

void Link::receive(const Channel::Receiver& receiver) {
  if (is_heard_) {
    connections_.front().receive(receiver);
    if (!connections_.front().is_opening()) renewals_put_off_ = 0;
    return;
  }
  for (Connection& connection : connections_) {
    connection.receive([this, &receiver](std::string_view message) {
      is_heard_ = true;
      receiver(message);
    });
    if (!is_heard_) continue;
    connections_.remove_if([&connection](const Connection& other) { return &other != &connection; });
    return;
  }
}

void Link::finish_lookup() {
  if (lookup_.poll() && !is_heard_) connect();
}

// A broker that is far away, or has thousands of handshakes to do, would never finish one that kept starting
// again. But its host may have died since it accepted the connection, so patience has an end.
void Link::renew() {
  constexpr int most_put_off = 6;
  if (std::ranges::any_of(connections_, &Connection::is_opening) && ++renewals_put_off_ <= most_put_off)
    return;
  lookup_.refresh();
  if (connections_.size() == 1 && connections_.front().is_pausing() &&
      lookup_.addresses() == std::vector{connections_.front().address()})
    return;  // It will try again by itself, and a new connection would forget how far it has backed off.
  connect();
}

void Link::connect() {
  const std::size_t key = connections_.empty() ? 0 : connections_.front().key_in_use();
  connections_.clear();
  is_heard_ = false;
  renewals_put_off_ = 0;
  for (const Address& address : lookup_.addresses())
    connections_.emplace_back(address, options_, key, poller_);
}

bool Link::is_down() const { return std::ranges::all_of(connections_, &Connection::is_down); }

KeyTrouble Link::key_trouble() const {
  for (const Connection& connection : connections_) {
    if (connection.key_trouble() != KeyTrouble::none) return connection.key_trouble();
  }
  return KeyTrouble::none;
}

std::optional<std::string> Link::local_problem() const {
  if (connections_.empty()) return lookup_.failure();
  if (!std::ranges::all_of(connections_, &Connection::local_error)) return std::nullopt;
  const int error = connections_.front().local_error();
  return "cannot connect to " + name_ + ": " + errno_text(error) +
         (error == EMFILE ? ". Raise the limit on open files (ulimit -n)" : "");
}

}  // namespace baton::detail

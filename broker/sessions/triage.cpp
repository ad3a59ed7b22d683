#include "broker/sessions/triage.h"

#include <algorithm>

namespace baton::broker {
namespace {

// A client's limit is above what the library ever has in flight. A relay's leaves room for its other clients.
constexpr std::size_t most_bytes_of_one = std::size_t{16} << 20;
constexpr std::size_t most_bytes_of_relay = std::size_t{24} << 20;

// From here on, only one frame of each client waits, and little of each relay.
constexpr std::size_t crowded_bytes = std::size_t{32} << 20;
constexpr std::size_t crowded_bytes_of_relay = std::size_t{1} << 20;
constexpr std::size_t most_deferred_bytes = std::size_t{64} << 20;

template <class... Kind>
bool is_any_of(const wire::Request& request) {
  return (std::holds_alternative<Kind>(request) || ...);
}

std::ptrdiff_t new_work_in(const wire::ClientFrame& frame) {
  constexpr std::ptrdiff_t cost_of_session = 16;
  if (std::holds_alternative<wire::Open>(frame)) return cost_of_session;
  const auto* batch = std::get_if<wire::Requests>(&frame);
  if (batch == nullptr) return 0;
  std::ptrdiff_t cost = 0;
  for (const wire::Request& request : batch->items) {
    using namespace wire;
    // The end of a list must not wait for what shares its frame. Nothing is taken after a second Attach.
    if (is_any_of<Attach>(request)) break;
    if (const auto* acquire = std::get_if<Acquire>(&request)) cost += std::ssize(acquire->also);
    if (!is_any_of<Release, Cancel, Renew, RenewDetached, ReleaseDetached, ListHold, ListWait, MarkDone,
                   Detach>(request))
      ++cost;
  }
  return cost;
}

}  // namespace

bool Triage::takes_now(const Route& route, const wire::ClientFrame& frame) {
  const std::ptrdiff_t cost = new_work_in(frame);
  if (cost == 0) {
    // Only a bare heartbeat or a search for the primary may pass the frames of its connection that are
    // waiting.
    const auto* batch = std::get_if<wire::Requests>(&frame);
    const bool may_pass =
        batch != nullptr ? batch->items.empty() : std::holds_alternative<wire::Status>(frame);
    if (has_work() && !may_pass && backlogs_.contains(route)) return false;
    ++taken_at_once_;
    return true;
  }
  if (has_work() || share_left_ <= 0) return false;
  share_left_ -= cost;
  return true;
}

std::optional<wire::ClientFrame> Triage::defer(Work work) {
  std::optional<wire::ClientFrame> heartbeat;
  work.bytes += sizeof work;
  if (const auto* batch = std::get_if<wire::Requests>(&work.frame)) {
    work.bytes += batch->items.size() * sizeof(wire::Request);
    if (batch->heartbeat)
      heartbeat = wire::Requests{batch->epoch, batch->session, batch->secret, batch->stamp, true, batch->ack};
  }
  if (bytes_ >= most_deferred_bytes) return heartbeat;
  std::size_t& of_connection = bytes_by_connection_[work.route.connection];
  if (of_connection >= (bytes_ < crowded_bytes ? most_bytes_of_relay : crowded_bytes_of_relay))
    return heartbeat;
  const auto [place, is_new] = backlogs_.try_emplace(work.route);
  Backlog& backlog = place->second;
  if (is_new) {
    turns_.push_back(work.route);
  } else if (bytes_ >= crowded_bytes || backlog.bytes >= most_bytes_of_one) {
    return heartbeat;
  }
  bytes_ += work.bytes;
  of_connection += work.bytes;
  backlog.bytes += work.bytes;
  backlog.frames.push_back(std::move(work));
  return heartbeat;
}

std::optional<Triage::Work> Triage::next() {
  if (!has_work() || share_left_ <= 0) return std::nullopt;
  Backlog& backlog = backlogs_.at(turns_.front());
  turns_.pop_front();
  Work work = std::move(backlog.frames.front());
  backlog.frames.pop_front();
  bytes_ -= work.bytes;
  const std::size_t left = bytes_by_connection_.at(work.route.connection) -= work.bytes;
  if (left == 0) bytes_by_connection_.erase(work.route.connection);
  backlog.bytes -= work.bytes;
  share_left_ -= std::max<std::ptrdiff_t>(new_work_in(work.frame), 1);
  if (backlog.frames.empty()) {
    backlogs_.erase(work.route);
  } else {
    turns_.push_back(work.route);
  }
  return work;
}

}  // namespace baton::broker

// The broker's side of a relay's connection, on which frames travel as parcels.
#pragma once

#include <algorithm>
#include <map>

#include "broker/base/route.h"
#include "common/wire/codec.h"
#include "common/wire/parcel_queue.h"

namespace baton::broker {

// Calls `take` with the route and the bytes of each frame, and `closed` with the route of each client that
// has gone. Throws DecodeError before either.
void open_bundle(const ConnectionId& relay, const wire::Bundle& bundle, const auto& take,
                 const auto& closed) {
  if (bundle.parcels.size() > limits::items_per_frame ||
      !std::ranges::all_of(bundle.parcels, &wire::Parcel::client)) {
    throw DecodeError(wire::Code::malformed, "a bundle may have 256 parcels, and each must name its client");
  }
  Route route{relay, 0, !bundle.allows_admin};
  for (const wire::Parcel& parcel : bundle.parcels) {
    route.client = parcel.client;
    parcel.frame.empty() ? closed(route) : take(route, parcel.frame);
  }
}

// Puts what a turn has for the clients of each relay into as few frames as it takes.
class Bundler {
 public:
  void add(const Route& route, const wire::BrokerFrame& frame) {
    queues_[route.connection].add({route.client, encode(frame)});
  }

  // Calls `send` with each relay's connection and a wire::Deliveries for it.
  void flush(const auto& send) {
    for (auto& [relay, queue] : queues_) {
      for (ParcelQueue::Load& load : queue.take()) send(relay, wire::Deliveries{std::move(load)});
    }
    queues_.clear();
  }

 private:
  std::map<ConnectionId, ParcelQueue> queues_;
};

}  // namespace baton::broker

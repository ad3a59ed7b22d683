#pragma once

#include "broker/base/access.h"
#include "broker/base/output.h"
#include "broker/replica/peer_messages.h"

namespace baton::broker {

// Another member, by its place in --peer.
using PeerIndex = std::size_t;

struct HistoryQuestion {
  Route route;
  wire::ListHistory query;
  Access access;
  std::size_t members = 1;
};

// What a member of a group wants done, besides its replies to clients. The shell empties it.
struct ReplicaOutput : Output {
  std::vector<peer::Frame> published;
  std::vector<std::pair<PeerIndex, peer::Frame>> to_peers;
  std::vector<PeerIndex> reconnect;
  std::vector<HistoryQuestion> history_questions;

  // Each must get an ArbiterReply, unless another request of its kind follows first.
  std::optional<ArbiterRequest> to_arbiter;
  std::optional<ArbiterRequest> to_candidate;

  void publish(BrokerId sender, peer::Message message) { published.push_back({sender, std::move(message)}); }
  void send_to_peer(BrokerId sender, PeerIndex to, peer::Message message) {
    to_peers.emplace_back(to, peer::Frame{sender, std::move(message)});
  }
};

}  // namespace baton::broker

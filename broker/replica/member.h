#pragma once

#include "broker/primary/context.h"
#include "broker/replica/peer_messages.h"

namespace baton::broker {

// Another member, by its place in --peer.
using PeerIndex = std::size_t;

namespace timing {

inline constexpr Duration beat = std::chrono::milliseconds(50);

// A member counts as gone after this long without a word, or sooner if its connection has closed too.
// The same for a takeover and for dropping a standby, since either holds up every heartbeat.
inline constexpr Duration silence = std::chrono::milliseconds(1000);
inline constexpr Duration closed_silence = std::chrono::milliseconds(200);

// A disk that takes longer over a write counts as stuck.
inline constexpr Duration store_lag = std::chrono::seconds(3);

// With no arbiter, a standby trusts that it is in sync for the first of these after it sent what
// the primary last answered, so the primary must not carry on alone before the second.
inline constexpr Duration unarbitrated_trust = std::chrono::milliseconds(1900);
inline constexpr Duration unarbitrated_drop = std::chrono::milliseconds(2000);

// A client needs half a second to give up on a primary, so it must start looking well within that trust.
inline constexpr Duration unarbitrated_alarm = std::chrono::milliseconds(250);

}  // namespace timing

struct GroupConfig {
  std::vector<std::string> peers;  // Only to count them, and to name them in notes. None for a lone broker.
  peer::Arbitration arbitration = peer::Arbitration::none;
  bool sync = true;
  Limits limits;
  std::uint64_t process = 0;  // Random for each start.

  // Microseconds since 1970. It seeds the tokens of an empty store or a forced takeover, and bounds a raise.
  std::function<std::uint64_t()> wall_clock;

  wire::Revision revision = wire::latest_revision;  // Lower only where a test plays an older release.
};

struct ReplicaOutput : Output {
  std::vector<peer::Frame> published;
  std::vector<std::pair<PeerIndex, peer::Frame>> to_peers;
  std::vector<PeerIndex> reconnect;
  std::optional<ArbiterRequest> to_arbiter;  // One at a time: each must get an ArbiterReply.
};

// What the parts of a replica share.
struct Member {
  GroupConfig config;
  BrokerId id = 0;
  Time now;  // On this machine's clock.
  StoreQueue store;
  ReplicaOutput output;
  Tally tally;
  Time last_commit;  // In group time.
  Origin origin_at_start = Origin::home;
  BrokerId former_id = 0;

  // A folder is at home once it has new records, and one that has none has nothing to be wrong about.
  [[nodiscard]] Origin origin() const {
    return store.has_had_changes() || group().epoch.number == 0 ? Origin::home : origin_at_start;
  }
  [[nodiscard]] const GroupRecord& group() const { return store.ledger().group; }
  [[nodiscard]] bool has_arbiter() const { return config.arbitration != peer::Arbitration::none; }

  void publish(peer::Message message) { output.published.push_back({id, std::move(message)}); }
  void send(PeerIndex to, peer::Message message) {
    output.to_peers.emplace_back(to, peer::Frame{id, std::move(message)});
  }
};

}  // namespace baton::broker

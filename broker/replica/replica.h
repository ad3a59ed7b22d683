#pragma once

#include <memory>

#include "broker/replica/mirror.h"
#include "broker/replica/standbys.h"
#include "broker/replica/succession.h"

namespace baton::broker {

// The whole broker, less its sockets, disk and clock: a standby or a primary, and the changes between
// them. The shell calls advance(), then reports a batch of events, then calls flush() and carries out
// output() and take_batch(). replica.cpp has the roles, and replica_operator.cpp what operators ask.
class Replica {
 public:
  Replica(GroupConfig config, Stored stored, Time now);
  Replica(const Replica&) = delete;
  Replica& operator=(const Replica&) = delete;

  void advance(Time now);

  void receive(const Route& route, wire::ClientFrame& frame, const Access& access = {});
  void revoke(const std::string& key);
  void disconnected(const Route& route);

  // `via` is the subscription that it came on, if it was published.
  void receive(std::optional<PeerIndex> via, peer::Frame& frame);
  void garbled(PeerIndex peer, std::string why) { peers_.garbled(peer, std::move(why)); }
  void set_connected(PeerIndex peer, bool connected) { peers_.set_connected(peer, connected); }

  void receive(const ArbiterReply& reply) { roster_.receive(reply); }
  void store_progressed(std::uint64_t ticket, std::string failure) {
    member_.store.report(ticket, std::move(failure));
  }

  // Hands over or leaves the roster, so that the group need not wait to notice.
  void prepare_to_stop();
  [[nodiscard]] bool can_stop() const;

  void flush();
  [[nodiscard]] Time deadline() const;
  ReplicaOutput& output() { return member_.output; }
  std::optional<StoreBatch> take_batch();

  [[nodiscard]] wire::Report report() const;
  [[nodiscard]] std::string_view why_unready() const;  // Nothing, if it can grant or take over.
  [[nodiscard]] std::vector<PeerView> peer_views() const;
  [[nodiscard]] const Primary* primary() const { return is_serving() ? &as_primary_->primary : nullptr; }
  [[nodiscard]] const Tally& tally() const { return member_.tally; }
  [[nodiscard]] Time group_time() const { return member_.now + clock_offset_; }

 private:
  struct AsPrimary {
    AsPrimary(Replica& replica, const Inheritance& from);
    Journal journal;
    Primary primary;
    Standbys standbys;
    std::optional<std::uint64_t> disk_failed_at;  // A position.
  };
  struct AsStandby {
    explicit AsStandby(Replica& replica);
    Mirror mirror;
    Succession succession;
  };

  void act_as_standby();
  void act_as_primary();
  void take_over(const Takeover& takeover);
  void step_down(const std::string& why);
  bool hand_over(std::string_view why, std::uint64_t stored = 0);
  void watch_disk();
  [[nodiscard]] bool is_disk_stuck() const { return member_.now - timing::store_lag > disk_probe_.second; }
  [[nodiscard]] std::string rival() const;
  void beat();
  void send_hellos();
  [[nodiscard]] bool is_serving() const { return as_primary_ && as_primary_->primary.serving(); }

  void answer(const Route& route, const wire::Status& status);
  void answer(const Route& route, const wire::Switchover& order);
  void answer(const Route& route, const wire::Promote& order);
  [[nodiscard]] std::string objection_to_force() const;
  [[nodiscard]] std::vector<std::string> notes() const;
  void log_new_notes();

  Member member_;
  Duration clock_offset_;  // Group time less this machine's.
  bool rebooted_;
  Peers peers_{member_};
  RosterKeeper roster_{member_};
  std::unique_ptr<AsStandby> as_standby_;
  std::unique_ptr<AsPrimary> as_primary_;
  std::unique_ptr<AsPrimary> retired_;  // Freeing a large table is slow, so the handover goes out first.

  std::pair<std::uint64_t, Time> disk_probe_{0, never};  // A ticket that is being written, and since when.
  Time next_beat_;
  Roster announced_;
  BrokerId successor_ = 0;
  Time handed_over_at_;
  Time stop_by_ = never;
  std::vector<std::string> logged_notes_;
};

}  // namespace baton::broker

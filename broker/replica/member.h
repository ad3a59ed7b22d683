#pragma once

#include <functional>

#include "broker/base/limits.h"
#include "broker/replica/membership.h"
#include "broker/replica/peer_messages.h"

namespace baton::broker {

struct GroupConfig {
  std::vector<std::string> peers;  // Only to count them, and to name them in notes. None for a lone broker.
  ArbiterName arbiter;             // As its flag has it.
  bool sync = true;
  Limits limits;
  std::uint64_t process = 0;  // Random for each start.

  // Microseconds since 1970. It seeds the tokens of an empty store or a forced takeover, and bounds a raise.
  std::function<std::uint64_t()> wall_clock;

  // Reads an arbiter that an operator has named. Throws std::invalid_argument.
  std::function<ArbiterName(const std::string&)> name_arbiter;

  wire::Revision revision = wire::latest_revision;  // Lower only where a test plays an older release.

  std::string http;  // An address, or "off". It is only passed on to the other members.
};

// Who this broker is: its settings, its id, and what it has stored.
class Member {
 public:
  Member(GroupConfig config, Stored stored, MembershipRecord membership)
      : config_(std::move(config)),
        id_(stored.broker),
        former_id_(stored.former_broker),
        origin_at_start_(stored.origin),
        last_commit_(stored.last_commit),
        store_(std::move(stored.ledger), stored.local),
        membership_(config_.arbiter, !config_.peers.empty(), group().epoch.number != 0,
                    std::move(membership)) {}

  [[nodiscard]] const GroupConfig& config() const { return config_; }
  [[nodiscard]] const Membership& membership() const { return membership_; }
  Membership& membership() { return membership_; }
  [[nodiscard]] bool has_arbiter() const { return membership_.arbiter().arbitration != Arbitration::none; }
  [[nodiscard]] bool is_alone() const { return membership_.is_alone(); }

  // No other broker can take over from the data that it has.
  [[nodiscard]] bool has_lone_folder() const {
    const MembershipRecord& record = membership_.stored();
    if (record.arrangement.changes != 0) return record.arrangement.alone && !record.removed;
    return group().epoch.number != 0 && group().primary == 0;
  }

  // It was a lone broker, and has been given peers. A first pair with no arbiter has nothing to agree on.
  [[nodiscard]] bool seeks_group() const {
    return !is_alone() && has_lone_folder() && (has_arbiter() || membership_.arrangement().changes != 0);
  }

  [[nodiscard]] bool is_free_to_lead() const {
    return !membership_.is_pledged(group().epoch.number) && !membership_.is_changing() &&
           !membership_.latest().removed;
  }

  [[nodiscard]] BrokerId id() const { return id_; }

  // The id that its data folder had before it was moved or copied, or 0.
  [[nodiscard]] BrokerId former_id() const { return former_id_; }

  // A folder is at home once it has new records, and one that has none has nothing to be wrong about.
  [[nodiscard]] Origin origin() const {
    return store_.has_had_changes() || group().epoch.number == 0 ? Origin::home : origin_at_start_;
  }

  [[nodiscard]] const GroupRecord& group() const { return store_.ledger().group; }
  [[nodiscard]] GroupTime last_commit() const { return last_commit_; }
  [[nodiscard]] const StoreQueue& store() const { return store_; }
  StoreQueue& store() { return store_; }

  std::optional<StoreBatch> take_batch(GroupClock clock, Time now) {
    if (!store_.has_batch()) return std::nullopt;
    StoreBatch batch = store_.take_batch(clock);
    if (!batch.changes.empty()) last_commit_ = clock.at(now);
    return batch;
  }

  // Equal on members that let the same clients do the same things.
  [[nodiscard]] std::uint64_t keys_digest() const { return keys_digest_; }
  void set_keys_digest(std::uint64_t digest) { keys_digest_ = digest; }

 private:
  std::uint64_t keys_digest_ = 0;
  GroupConfig config_;
  BrokerId id_;
  BrokerId former_id_;
  Origin origin_at_start_;
  GroupTime last_commit_;
  StoreQueue store_;
  Membership membership_;
};

}  // namespace baton::broker

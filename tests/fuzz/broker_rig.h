#pragma once

#include <map>

#include "broker/replica/replica.h"

namespace baton::fuzz {

// One broker's core, with a clock and a disk, and the checks on all that it does.
class Rig {
 public:
  using Deliver = std::function<void(const broker::Route&, const wire::BrokerFrame&)>;

  explicit Rig(Deliver deliver);

  void send(const broker::Route& route, wire::ClientFrame frame);
  void disconnect(const broker::Route& route) { replica_->disconnected(route); }

  // Ends a batch of events, and runs until there is nothing more to do at this instant.
  void settle();
  void pass(Duration time);

  // Loses what the disk has not written.
  void restart(Duration downtime);

  // Once every lease and TTL is over, nothing may be left.
  void check_nothing_leaks();

  [[nodiscard]] Time now() const { return now_; }

  enum class Disk : std::uint8_t { working, stalled, full };
  Disk disk = Disk::working;

 private:
  void carry_out();
  bool write();
  [[nodiscard]] bool is_recovering() const;
  std::vector<wire::ClaimRow> holders_of(const char* name);
  void check_holders(bool may_restore);

  Deliver deliver_;
  Time now_{std::chrono::seconds(1)};
  broker::Stored stored_{.broker = 1, .clock = {broker::GroupTime(broker::greatest_age), Time{}}};
  std::vector<broker::StoreBatch> unwritten_;
  std::uint64_t written_ = 0;
  std::optional<broker::Replica> replica_;
  std::map<std::string, std::size_t> excused_;  // How many conflicting holders clients' lists gave a name.
  std::set<std::string> ever_excused_;
  std::set<std::string> redefined_;
};

}  // namespace baton::fuzz

#pragma once

#include "broker/journal/store_queue.h"
#include "broker/replica/membership.h"
#include "broker/store/store.h"
#include "broker/store/whereabouts.h"

namespace baton::broker {

// A broker's ledger as rows of a Store, with what it takes to pick up group time again.
class LedgerStore {
 public:
  // `address` is the one that the broker listens on.
  LedgerStore(std::filesystem::path folder, std::string address);

  Stored load();
  MembershipRecord load_membership();

  // All in one transaction.
  void write(const std::vector<StoreBatch>& batches, const std::optional<MembershipRecord>& membership);

 private:
  Store store_;
  std::string boot_id_ = this_boot();
  Whereabouts whereabouts_;

  // The folder has the later of the formats that its records and its membership need.
  Store::Format records_format_ = Store::Format::release_0_1;
  Store::Format membership_format_ = Store::Format::release_0_1;
};

}  // namespace baton::broker

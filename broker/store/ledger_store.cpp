#include "broker/store/ledger_store.h"

#include "common/base/overloaded.h"
#include "common/wire/packing.h"

namespace baton::broker {
namespace {

constexpr unsigned record_version = 1;

// The last reading of group time, and how it relates to the clock of the boot that took it.
struct ClockRecord {
  std::string boot_id;
  Duration offset{};  // Group time less the time since that boot.
  GroupTime reading;
  BATON_MESSAGE(100, boot_id, offset, reading)
};

struct LocalRecord {
  LocalFacts facts;
  BATON_MESSAGE(2, facts)
};

using StoredRecord = std::variant<GroupRecord, SessionRecord, ClaimRecord, FactRecord, ClockRecord>;

template <class Record>
Row row_for(std::uint64_t key, const Record& record) {
  return {Record::kind, key, packing::pack(record_version, record)};
}

Row row_for(const Change& change) {
  return std::visit(Overloaded{[](const GroupRecord& group) { return row_for(0, group); },
                               [](const SessionRecord& session) { return row_for(session.id, session); },
                               [](const SessionEnded& ended) {
                                 return Row{SessionRecord::kind, ended.id};
                               },
                               [](const ClaimRecord& claim) { return row_for(claim.key, claim); },
                               [](const ClaimEnded& ended) {
                                 return Row{ClaimRecord::kind, ended.key};
                               },
                               [](const FactRecord& fact) { return row_for(fact.key, fact); },
                               [](const FactEnded& ended) {
                                 return Row{FactRecord::kind, ended.key};
                               },
                               [](const Barrier&) { return Row{Barrier::kind}; }},
                    change);
}

// A later release may add rows and fields here, and still be rolled back.
template <class Record>
Record read_local(Store& store) try {
  for (const Row& row : store.read(Store::Table::local)) {
    if (row.kind == Record::kind)
      return packing::unpack<Record, packing::Unknown::skip>(record_version, row.body);
  }
  return {};
} catch (const DecodeError& error) {
  store.damaged(error.what());
}

Store::Format format_for(const GroupRecord& group) {
  switch (group.revision) {
    case wire::Revision::release_0_1:
      return Store::Format::release_0_1;
    case wire::Revision::release_0_2:
      break;
  }
  return Store::Format::release_0_2;
}

Store::Format format_for(const MembershipRecord& membership) {
  return membership.bars_release_0_1() ? Store::Format::release_0_2 : Store::Format::release_0_1;
}

}  // namespace

LedgerStore::LedgerStore(std::filesystem::path folder, std::string address)
    : store_(std::move(folder), Store::Purpose::broker) {
  const auto remembered = read_local<Whereabouts>(store_);
  whereabouts_ =
      remembered.opened_at({store_.file_identity(), std::move(address)}, store_.was_left_running());
  // At once, since the next start can no longer tell how the folder was left.
  if (whereabouts_ != remembered) store_.write({.local = {row_for(0, whereabouts_)}});
}

Stored LedgerStore::load() {
  Stored stored{
      .broker = store_.id(), .local = read_local<LocalRecord>(store_).facts, .origin = whereabouts_.origin};
  if (stored.origin != Origin::home)
    stored.former_broker = std::exchange(stored.broker, whereabouts_.next_id);
  ClockRecord clock{.reading = GroupTime(greatest_age)};
  for (const Row& row : store_.read()) {
    try {
      std::visit(Overloaded{[&](const ClockRecord& record) { clock = record; },
                            [&](const auto& record) { stored.ledger.apply(record); }},
                 packing::unpack<StoredRecord, packing::Unknown::refuse>(record_version, row.body));
    } catch (const DecodeError& error) {
      store_.damaged(error.what());
    }
  }
  // Nobody knows how long a reboot took, so it counts as no time: a detached hold ends late, never early.
  const Time now = BootClock::now();
  const bool same_boot = !boot_id_.empty() && clock.boot_id == boot_id_;
  const GroupTime by_offset(now.time_since_epoch() + clock.offset);
  stored.clock = GroupClock(same_boot ? std::max(by_offset, clock.reading) : clock.reading, now);
  stored.rebooted = !same_boot;
  stored.last_commit = clock.reading;
  records_format_ = format_for(stored.ledger.group);
  return stored;
}

MembershipRecord LedgerStore::load_membership() {
  auto membership = read_local<MembershipRecord>(store_);
  membership_format_ = format_for(membership);
  return membership;
}

void LedgerStore::write(const std::vector<StoreBatch>& batches,
                        const std::optional<MembershipRecord>& membership) {
  Store::Transaction transaction;
  for (const StoreBatch& batch : batches) {
    if (batch.replaces_all) transaction.facts.clear();
    transaction.replaces_facts = transaction.replaces_facts || batch.replaces_all;
    for (const Change& change : batch.changes) {
      transaction.facts.push_back(row_for(change));
      if (const auto* group = std::get_if<GroupRecord>(&change)) records_format_ = format_for(*group);
    }
    if (batch.local) transaction.local = {row_for(0, LocalRecord{*batch.local})};
  }
  if (membership) {
    transaction.local.push_back(row_for(0, *membership));
    membership_format_ = format_for(*membership);
  }
  transaction.format = std::max(records_format_, membership_format_);
  if (transaction.facts.empty()) return store_.write(transaction);

  const GroupClock clock = batches.back().clock;
  transaction.facts.push_back(
      row_for(0, ClockRecord{boot_id_, clock.at(Time{}).time_since_epoch(), clock.at(BootClock::now())}));
  const Whereabouts at_home{whereabouts_.last_opened, whereabouts_.last_opened};
  if (whereabouts_ != at_home) {
    transaction.local.push_back(row_for(0, at_home));
    transaction.id = whereabouts_.next_id;
  }
  store_.write(transaction);
  whereabouts_ = at_home;
}

}  // namespace baton::broker

#include "broker/store/ledger_store.h"

#include <fstream>

#include "common/overloaded.h"
#include "common/packing.h"

namespace baton::broker {
namespace {

constexpr unsigned record_version = 1;

// The last reading of group time, and how it relates to the clock of the boot that took it.
struct ClockRecord {
  std::string boot_id;
  Duration offset{};
  Time reading;
  BATON_MESSAGE(100, boot_id, offset, reading)
};

using Fact = std::variant<GroupRecord, SessionRecord, ClaimRecord, ClockRecord>;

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
                               [](const Barrier&) { return Row{Barrier::kind}; }},
                    change);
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

}  // namespace

LedgerStore::LedgerStore(std::filesystem::path folder) : store_(std::move(folder), Store::Purpose::broker) {
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot_id_;
}

Stored LedgerStore::load() {
  Stored stored{store_.id()};
  ClockRecord clock{.reading = Time(greatest_age)};
  for (const Row& row : store_.read()) {
    try {
      std::visit(Overloaded{[&](const ClockRecord& record) { clock = record; },
                            [&](const auto& record) { stored.ledger.apply(record); }},
                 packing::unpack<Fact, packing::Unknown::refuse>(record_version, row.body));
    } catch (const DecodeError& error) {
      store_.damaged(error.what());
    }
  }
  // Nobody knows how long a reboot took, so it counts as no time: a detached hold ends late, never early.
  const Duration as_if_no_time_passed = clock.reading - BootClock::now();
  const bool same_boot = !boot_id_.empty() && clock.boot_id == boot_id_;
  stored.clock_offset = same_boot ? std::max(clock.offset, as_if_no_time_passed) : as_if_no_time_passed;
  stored.rebooted = !same_boot;
  return stored;
}

void LedgerStore::write(const std::vector<StoreBatch>& batches) {
  std::vector<Row> rows;
  bool replaces_all = false;
  std::optional<Store::Format> format;
  for (const StoreBatch& batch : batches) {
    if (batch.replaces_all) rows.clear();
    replaces_all = replaces_all || batch.replaces_all;
    for (const Change& change : batch.changes) {
      rows.push_back(row_for(change));
      if (const auto* group = std::get_if<GroupRecord>(&change)) format = format_for(*group);
    }
  }
  const Duration offset = batches.back().clock_offset;
  rows.push_back(row_for(0, ClockRecord{boot_id_, offset, BootClock::now() + offset}));
  store_.write(rows, replaces_all, format);
}

}  // namespace baton::broker

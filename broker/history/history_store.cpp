#include "broker/history/history_store.h"

#include "common/wire/packing.h"

namespace baton::broker {
namespace {

using wire::HistoryEntry;

constexpr unsigned block_version = 1;
constexpr std::size_t weight_of_block = 64 << 10;
constexpr std::size_t bytes_sent_per_page = 256 << 10;
constexpr std::size_t bytes_scanned_per_page = 8 << 20;

HistoryEntry gap(Duration from, Duration until, std::string why) {
  return {.type = HistoryEntry::Kind::gap, .began = from, .lasted = until - from, .detail = std::move(why)};
}

void add_blocks(Tier tier, const std::vector<HistoryEntry>& entries, std::vector<BlockFile::Block>& blocks) {
  for (auto first = entries.begin(), last = first; first != entries.end(); first = last) {
    Duration ends{};
    for (std::size_t weight = 0; last != entries.end() && weight < weight_of_block; ++last) {
      weight += memory_of(*last);
      ends = std::max(ends, last->began + last->lasted);
    }
    blocks.push_back({tier, ends, encode_block({first, last})});
  }
}

// A pause is about every name under its prefix, and a failover about all.
bool concerns(const HistoryEntry& entry, const wire::ListHistory& query, const Access& access) {
  if (entry.name.empty() || entry.action == "pause" || entry.action == "resume") {
    return access.reaches_some_of(entry.name) &&
           (query.exact ? query.prefix.starts_with(entry.name) : overlaps(entry.name, query.prefix));
  }
  return access.reaches(entry.name) &&
         (query.exact ? entry.name == query.prefix : entry.name.starts_with(query.prefix));
}

}  // namespace

std::string encode_block(const std::vector<HistoryEntry>& entries) {
  return packing::pack(block_version, entries);
}

// A later release may add fields, and still be rolled back.
std::vector<HistoryEntry> decode_block(std::string_view body) {
  return packing::unpack<std::vector<HistoryEntry>, packing::Unknown::skip>(block_version, body);
}

HistoryStore::~HistoryStore() {
  try {
    if (file_ && !unwritten_gap_) file_->close();
  } catch (const BlockFileError& error) {
    warn_(std::string("cannot close the history: ") + error.what());
  }
}

BlockFile& HistoryStore::file(Duration now) {
  try {
    if (!file_) open(now);
  } catch (const BlockFileError& error) {
    if (!error.is_damage()) throw;
    fail(error, now);
    open(now);
  }
  return *file_;
}

void HistoryStore::open(Duration now) {
  file_.emplace(path_);
  if (!std::exchange(has_opened_, true) && file_->left_running_at() != Duration{})
    miss(file_->left_running_at(), now,
         "the broker crashed and lost its last entries, or ran with its history off");
}

void HistoryStore::note_that_it_is_off(Duration now) try {
  if (std::error_code ignored; !exists(path_, ignored)) return;
  BlockFile left_open(path_);
  if (left_open.left_running_at() == Duration{}) left_open.append({}, SIZE_MAX, now);
} catch (const BlockFileError& error) {
  fail(error, now);
}

void HistoryStore::miss(Duration from, Duration until, std::string why) {
  if (unwritten_gap_) from = std::min(from, unwritten_gap_->began);
  unwritten_gap_ = gap(std::min(from, until), until, std::move(why));
}

void HistoryStore::fail(const BlockFileError& error, Duration now) {
  file_.reset();
  if (error.is_damage()) {
    BlockFile::remove(path_);
    miss(now - settings_.age, now, "its file was damaged, and was begun afresh");
    warn_(std::string("history.db was damaged, so the history begins afresh: ") + error.what());
  } else if (!std::exchange(is_failing_, true)) {
    warn_(std::string("the history will have a gap, since history.db cannot be used: ") + error.what());
  }
}

void HistoryStore::write(const Chronicle::Batch& batch, Duration now) {
  std::vector<BlockFile::Block> blocks;
  for (std::size_t tier = 0; tier < tier_count; ++tier)
    add_blocks(static_cast<Tier>(tier), batch.at(tier), blocks);
  const bool has_entries = !blocks.empty();
  try {
    BlockFile& to = file(now);
    if (unwritten_gap_) add_blocks(Tier::actions, {*unwritten_gap_}, blocks);
    to.drop_before(now - settings_.age);
    to.append(blocks, settings_.bytes, now);
    unwritten_gap_.reset();
    is_failing_ = false;
  } catch (const BlockFileError& error) {
    if (has_entries) miss(blocks.front().ends, now, std::string("it could not be written: ") + error.what());
    fail(error, now);
  }
}

wire::HistoryPage HistoryStore::read(const wire::ListHistory& query, const Access& access, Duration now) try {
  const Duration since =
      now - (query.since > Duration{} ? std::min(query.since, settings_.age) : settings_.age);
  const Duration until = query.until > Duration{} ? now - query.until : Duration::max();
  wire::HistoryPage page{query.call};
  std::size_t sent = 0;
  const auto offer = [&](HistoryEntry entry) {
    if (entry.began + entry.lasted < since || entry.began > until || !concerns(entry, query, access)) return;
    sent += memory_of(entry);
    page.entries.push_back(std::move(entry));
  };

  BlockFile& from = file(now);
  if (query.cursor == 0 && query.since > settings_.age)
    offer(gap(now - query.since, since, "that is longer ago than --history-age"));
  if (query.cursor == 0 && unwritten_gap_) offer(*unwritten_gap_);
  for (std::size_t tier = 0; query.cursor == 0 && tier < tier_count; ++tier) {
    static constexpr std::array kinds{"holds of under a second", "holds", "actions"};
    if (const Duration end = from.crowded_out_until(static_cast<Tier>(tier)); end > since)
      offer(gap(since, end, std::string(kinds.at(tier)) + " were dropped to stay within --history-size"));
  }
  std::size_t scanned = 0;
  page.cursor = from.scan(query.cursor, since, query.prefix, [&](std::string_view body, std::size_t size) {
    try {
      for (HistoryEntry& entry : body.empty() ? std::vector<HistoryEntry>{} : decode_block(body))
        offer(std::move(entry));
    } catch (const DecodeError&) {
      offer(gap(since, now, "some entries are damaged"));
    }
    scanned += size + sizeof(HistoryEntry);
    return sent < bytes_sent_per_page && scanned < bytes_scanned_per_page;
  });
  return page;
} catch (const BlockFileError& error) {
  fail(error, now);
  throw;
}

}  // namespace baton::broker

#pragma once

#include <optional>

#include "broker/base/access.h"
#include "broker/history/block_file.h"
#include "broker/history/history_settings.h"

namespace baton::broker {

// The entries that one member has recorded. Times are durations since 1970. It never stops the broker: what
// it cannot write becomes a gap, and a damaged file is begun afresh.
class HistoryStore {
 public:
  using Warn = std::function<void(const std::string&)>;

  HistoryStore(const std::filesystem::path& folder, HistorySettings settings, Warn warn)
      : path_(folder / "history.db"), settings_(settings), warn_(std::move(warn)) {}
  HistoryStore(const HistoryStore&) = delete;
  HistoryStore& operator=(const HistoryStore&) = delete;
  ~HistoryStore();

  // It also drops what has grown too old, so call it now and then with nothing.
  void write(const Chronicle::Batch& batch, Duration now);

  // An earlier history is kept, and shows a gap from now on.
  void note_that_it_is_off(Duration now);

  // One page, which takes a bounded time. Throws BlockFileError.
  wire::HistoryPage read(const wire::ListHistory& query, const Access& access, Duration now);

 private:
  BlockFile& file(Duration now);
  void open(Duration now);
  void miss(Duration from, Duration until, std::string why);
  void fail(const BlockFileError& error, Duration now);

  std::filesystem::path path_;
  HistorySettings settings_;
  Warn warn_;
  std::optional<BlockFile> file_;
  std::optional<wire::HistoryEntry> unwritten_gap_;
  bool has_opened_ = false;
  bool is_failing_ = false;
};

// These throw DecodeError.
std::string encode_block(const std::vector<wire::HistoryEntry>& entries);
std::vector<wire::HistoryEntry> decode_block(std::string_view body);

}  // namespace baton::broker

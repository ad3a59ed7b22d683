#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <stdexcept>

#include "broker/tally/chronicle.h"

struct sqlite3;

namespace baton::broker {

class BlockFileError : public std::runtime_error {
 public:
  BlockFileError(const std::string& message, bool is_damage)
      : std::runtime_error(message), is_damage_(is_damage) {}
  [[nodiscard]] bool is_damage() const { return is_damage_; }

 private:
  bool is_damage_;
};

// The SQLite file of the history. A row is a block of entries, since a row for each would cost more than
// its lock did. Times are durations since 1970. Every function throws BlockFileError.
class BlockFile {
 public:
  struct Block {
    Tier tier{};
    Duration ends{};  // Of the last of its entries to end.
    std::string body;
  };

  explicit BlockFile(const std::filesystem::path& file);
  static void remove(const std::filesystem::path& file);

  // When it was last written, if its last process did not call close(). Otherwise 0.
  [[nodiscard]] Duration left_running_at() const { return left_running_at_; }
  void close();

  // Then drops the oldest blocks of the largest tier, until the file fits.
  void append(const std::vector<Block>& blocks, std::size_t most_bytes, Duration now);
  void drop_before(Duration time);

  // The end of the last block that was dropped to make room, or 0.
  Duration crowded_out_until(Tier tier);

  // Reads blocks before `cursor`, newest first, until `read` returns false. It skips those that end before
  // `since`, and gives an empty body for those that cannot be about `prefix`. Returns the next cursor, or 0.
  std::uint64_t scan(std::uint64_t cursor, Duration since, const std::string& prefix,
                     const std::function<bool(std::string_view body, std::size_t size)>& read);

 private:
  class Query;
  struct Close {
    void operator()(sqlite3* database) const;
  };

  void check(int result) const;
  void execute(const char* sql);
  std::int64_t number(const char* sql, std::initializer_list<std::int64_t> arguments = {});
  void count_bytes();
  bool drop_oldest();

  std::unique_ptr<sqlite3, Close> database_;
  std::array<std::int64_t, tier_count> bytes_{};
  Duration left_running_at_{};
};

}  // namespace baton::broker

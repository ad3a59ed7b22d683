#include "broker/history/block_file.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <utility>

#include "common/base/text.h"

namespace baton::broker {
namespace {

// The keys of the table `marks`. Each tier's number is a key too.
constexpr std::int64_t running_mark = -1;

constexpr const char* schema =
    "PRAGMA auto_vacuum = FULL; PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
    "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 1048576; PRAGMA wal_autocheckpoint = 250;"
    "PRAGMA cache_size = -128;"
    "CREATE TABLE IF NOT EXISTS blocks (id INTEGER PRIMARY KEY, tier INTEGER, ends INTEGER, body BLOB);"
    "CREATE INDEX IF NOT EXISTS by_tier ON blocks (tier); CREATE INDEX IF NOT EXISTS by_end ON blocks (ends);"
    "CREATE TABLE IF NOT EXISTS marks (key INTEGER PRIMARY KEY, time INTEGER)";

}  // namespace

// One run of a statement. Its numbers come first among its parameters.
class BlockFile::Query {
 public:
  Query(const BlockFile& file, const char* sql, std::initializer_list<std::int64_t> numbers) : file_(file) {
    file.check(sqlite3_prepare_v2(file.database_.get(), sql, -1, &statement_, nullptr));
    for (const std::int64_t number : numbers) sqlite3_bind_int64(statement_, ++bound_, number);
  }
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query() { sqlite3_finalize(statement_); }

  void bind(const std::string& bytes) {
    file_.check(sqlite3_bind_blob64(statement_, ++bound_, bytes.data(), bytes.size(), SQLITE_STATIC));
  }
  bool step() {
    const int result = sqlite3_step(statement_);
    if (result != SQLITE_ROW && result != SQLITE_DONE) file_.check(result);
    return result == SQLITE_ROW;
  }
  std::int64_t number(int column) { return sqlite3_column_int64(statement_, column); }
  std::string_view bytes(int column) {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  const BlockFile& file_;
  sqlite3_stmt* statement_ = nullptr;
  int bound_ = 0;
};

void BlockFile::Close::operator()(sqlite3* database) const { sqlite3_close(database); }

BlockFile::BlockFile(const std::filesystem::path& file) {
  // Keys limit who sees which names, so other users must not read it.
  const int created = open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (created < 0) throw BlockFileError(errno_text(errno), false);
  ::close(created);
  sqlite3* database = nullptr;
  const int result = sqlite3_open(file.c_str(), &database);
  database_.reset(database);
  check(result);
  execute(schema);
  left_running_at_ = Duration(number("SELECT time FROM marks WHERE key = ?", {running_mark}));
  count_bytes();
}

void BlockFile::remove(const std::filesystem::path& file) {
  std::error_code ignored;
  for (const char* suffix : {"-wal", ""}) std::filesystem::remove(file.string() + suffix, ignored);
}

void BlockFile::check(int result) const {
  if (result == SQLITE_OK) return;
  throw BlockFileError(sqlite3_errmsg(database_.get()), result == SQLITE_CORRUPT || result == SQLITE_NOTADB);
}

void BlockFile::execute(const char* sql) {
  check(sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr));
}

std::int64_t BlockFile::number(const char* sql, std::initializer_list<std::int64_t> arguments) {
  Query query(*this, sql, arguments);
  return query.step() ? query.number(0) : 0;
}

void BlockFile::count_bytes() {
  for (std::size_t tier = 0; tier < tier_count; ++tier)
    bytes_.at(tier) =
        number("SELECT sum(length(body)) FROM blocks WHERE tier = ?", {static_cast<std::int64_t>(tier)});
}

void BlockFile::close() { number("DELETE FROM marks WHERE key = ?", {running_mark}); }

void BlockFile::append(const std::vector<Block>& blocks, std::size_t most_bytes, Duration now) {
  execute("BEGIN");
  for (const auto& [tier, ends, body] : blocks) {
    Query insert(*this, "INSERT INTO blocks (tier, ends, body) VALUES (?, ?, ?)",
                 {static_cast<std::int64_t>(tier), ends.count()});
    insert.bind(body);
    insert.step();
    bytes_.at(static_cast<std::size_t>(tier)) += std::ssize(body);
  }
  const char* bytes_in_use =
      "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, "
      "pragma_page_size";
  while (std::cmp_greater(number(bytes_in_use), most_bytes) && drop_oldest()) continue;
  number("REPLACE INTO marks VALUES (?, ?)", {running_mark, now.count()});
  execute("COMMIT");
}

bool BlockFile::drop_oldest() {
  auto* const largest = std::ranges::max_element(bytes_);
  const std::int64_t tier = largest - bytes_.begin();
  Query oldest(*this,
               "DELETE FROM blocks WHERE id = (SELECT min(id) FROM blocks WHERE tier = ?) RETURNING ends, "
               "length(body)",
               {tier});
  if (!oldest.step()) return false;
  *largest -= oldest.number(1);
  number("REPLACE INTO marks VALUES (?, ?)", {tier, oldest.number(0)});
  return true;
}

void BlockFile::drop_before(Duration time) {
  Query old(*this, "DELETE FROM blocks WHERE ends < ? RETURNING tier, length(body)", {time.count()});
  while (old.step()) bytes_.at(static_cast<std::size_t>(old.number(0)) % tier_count) -= old.number(1);
}

Duration BlockFile::crowded_out_until(Tier tier) {
  return Duration(number("SELECT time FROM marks WHERE key = ?", {static_cast<std::int64_t>(tier)}));
}

std::uint64_t BlockFile::scan(std::uint64_t cursor, Duration since, const std::string& prefix,
                              const std::function<bool(std::string_view, std::size_t)>& read) {
  Query blocks(*this,
               "SELECT id, length(body), iif(tier = ?3 OR instr(body, ?4), body, NULL) FROM blocks "
               "WHERE id < ?1 AND id >= (SELECT min(id) FROM blocks INDEXED BY by_end WHERE ends >= ?2) "
               "ORDER BY id DESC",
               {cursor != 0 ? static_cast<std::int64_t>(cursor) : INT64_MAX, since.count(),
                static_cast<std::int64_t>(Tier::actions)});
  blocks.bind(prefix);
  while (blocks.step()) {
    if (!read(blocks.bytes(2), static_cast<std::size_t>(blocks.number(1))))
      return static_cast<std::uint64_t>(blocks.number(0));
  }
  return 0;
}

}  // namespace baton::broker

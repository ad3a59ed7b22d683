#include "broker/store/store.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <charconv>
#include <fstream>

#include "common/base/secret.h"
#include "common/base/text.h"
#include "common/system/random.h"

namespace baton::broker {
namespace {

namespace fs = std::filesystem;

// A new folder starts in the first, so that an upgrade can be rolled back until the records need more.
constexpr int first_format = static_cast<int>(Store::Format::release_0_1);
constexpr int latest_format = static_cast<int>(Store::Format::release_0_2);
constexpr const char* database_name = "baton.db";
constexpr const char* row_columns =
    "(kind INTEGER, key INTEGER, body BLOB NOT NULL, checksum INTEGER NOT NULL, PRIMARY KEY (kind, key)) "
    "WITHOUT ROWID";

constexpr int count_digits = 20;

const std::string& exact_mark() {
  static const std::string mark = fmt::format("exact in boot {}\n", this_boot());
  return mark;
}

const char* sql_name(Store::Table table) { return table == Store::Table::facts ? "facts" : "local"; }

// SQLite checks the shape of its pages, but not what is in them.
std::int64_t checksum(const Row& row) {
  const std::string text = fmt::format("{} {} {}", row.kind, row.key, row.body);
  return static_cast<std::int64_t>(crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

// A folder's name is safe only once its parent is synced, and any folder on the way here may be new. One that
// cannot be read or synced, such as a read-only root, is not of this broker's making.
void sync_parents(const fs::path& folder) {
  for (fs::path path = fs::canonical(folder); path.has_relative_path();) {
    path = path.parent_path();
    const int opened = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (opened < 0 && (errno == EACCES || errno == EPERM)) continue;
    const FileDescriptor parent(opened, "open");
    if (fsync(parent.get()) != 0 && errno != EINVAL && errno != EROFS)
      throw std::system_error(errno, std::generic_category());
  }
}

}  // namespace

std::string this_boot() {
  std::string id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id;
}

void Store::Close::operator()(sqlite3* database) const { sqlite3_close(database); }
void Store::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Store::Store(fs::path folder, Purpose purpose) : folder_(std::move(folder)), purpose_(purpose) {
  try {
    lock_folder();
    if (!fs::exists(folder_ / database_name)) create_database();
    // SQLite would fall back to reading, and later report an I/O error that hides the cause.
    static_cast<void>(FileDescriptor(open((folder_ / database_name).c_str(), O_RDWR | O_CLOEXEC), "open"));
  } catch (const std::system_error& error) {
    throw StoreError(
        fmt::format("cannot use the data folder {}: {}. Give --data a writable folder with free space",
                    quoted(folder_.string()), error.code().message()));
  }
  const bool has_log = fs::exists(folder_ / "baton.db-wal");
  open_database(folder_ / database_name);
  verify();
  was_left_running_ = query_number("SELECT running FROM store") != 0;
  // Another program, such as sqlite3, may have moved the log into the database. The count of commits tells
  // that from a loss, but it is never synced, so it is exact only until the machine restarts.
  if (!has_log && was_left_running_ && (this_boot().empty() || !read_count().ends_with(exact_mark())))
    damaged("baton.db-wal is missing");
  execute("PRAGMA journal_mode = WAL");
  if (purpose_ == Purpose::broker) execute(fmt::format("CREATE TABLE IF NOT EXISTS local {}", row_columns));
  // Also makes a full or read-only disk stop the start, and not the first client.
  execute("UPDATE store SET running = running + 1; PRAGMA wal_checkpoint");
  write_count();
}

Store::~Store() {
  // On a full disk it stays marked as running, and so must keep its log.
  if (sqlite3_exec(database_.get(), "UPDATE store SET running = 0", nullptr, nullptr, nullptr) == SQLITE_OK)
    sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
}

void Store::lock_folder() {
  if (fs::create_directories(folder_)) fs::permissions(folder_, fs::perms::owner_all);
  lock_file_ =
      FileDescriptor(open((folder_ / "baton.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), "open");
  if (flock(lock_file_.get(), LOCK_EX | LOCK_NB) == 0) return;
  if (errno != EWOULDBLOCK) throw std::system_error(errno, std::generic_category());
  throw StoreError(
      fmt::format("the data folder {} is locked, in use by another batond: stop that one, or give "
                  "this one its own --data",
                  quoted(folder_.string())));
}

// Made under another name, so that a baton.db without its tables is always a damaged one.
void Store::create_database() {
  if (commits_reported() != 0 || fs::exists(folder_ / "baton.db-wal")) damaged("baton.db is missing");
  // Before the database has its name, so that a start which is killed here is repeated in full.
  sync_parents(folder_);
  const fs::path draft = folder_ / "baton.new";
  fs::remove(folder_ / "baton.new-journal");
  // It will hold secrets, and SQLite gives its other files the same mode.
  static_cast<void>(
      FileDescriptor(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), "open"));
  open_database(draft);
  execute(fmt::format(
      "BEGIN; PRAGMA application_id = {}; PRAGMA user_version = {};"
      "CREATE TABLE store (id INTEGER NOT NULL, commits INTEGER NOT NULL, running INTEGER NOT NULL);"
      "INSERT INTO store VALUES ({}, 0, 0);"
      "CREATE TABLE facts {}; COMMIT",
      static_cast<int>(purpose_), first_format, random_id(), row_columns));
  database_.reset();
  fs::rename(draft, folder_ / database_name);
  const FileDescriptor directory(open(folder_.c_str(), O_RDONLY | O_CLOEXEC), "open");
  if (fsync(directory.get()) != 0) throw std::system_error(errno, std::generic_category());
}

void Store::open_database(const fs::path& file) {
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(file.c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr);
  database_.reset(opened);
  check(result);
  // A damaged store is left as it was found, for whoever looks into it.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  execute("PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL");
}

void Store::verify() {
  const auto found = static_cast<Purpose>(query_number("PRAGMA application_id"));
  if (found != Purpose::broker && found != Purpose::witness) damaged("baton.db is empty, or not Baton's");
  if (found != purpose_) {
    throw StoreError(fmt::format("the data folder {} is a {}'s: give this process its own --data",
                                 quoted(folder_.string()), found == Purpose::broker ? "broker" : "witness"));
  }
  if (const auto version = query_number("PRAGMA user_version");
      version < first_format || version > latest_format) {
    throw StoreError(
        fmt::format("the store in {} has format {}, and this batond knows up to format {}: upgrade batond",
                    quoted(folder_.string()), version, latest_format));
  }
  if (query_number("SELECT count(*) FROM pragma_integrity_check WHERE integrity_check != 'ok'") != 0) {
    damaged("baton.db fails SQLite's integrity check");
  }
  id_ = query_number("SELECT id FROM store");
  commits_ = query_number("SELECT commits FROM store");
  // SQLite drops a damaged or missing log without a word, which would turn the token ceiling back.
  if (commits_ < commits_reported()) damaged("its latest writes are gone, with baton.db-wal or a part of it");
}

std::string Store::read_count() const {
  std::string text(128, '\0');
  text.resize(std::max<ssize_t>(pread(lock_file_.get(), text.data(), text.size(), 0), 0));
  return text;
}

// This may fail, since a count that is behind only proves less. It must then no longer pass for exact.
void Store::write_count() {
  const std::string text = fmt::format("{:020}\n{}", commits_, exact_mark());
  if (pwrite(lock_file_.get(), text.data(), text.size(), 0) == std::ssize(text)) return;
  [[maybe_unused]] const int result =
      ftruncate(lock_file_.get(), std::min<off_t>(count_digits, std::ssize(read_count())));
}

std::uint64_t Store::commits_reported() const {
  const std::string digits = read_count().substr(0, count_digits);
  std::uint64_t commits = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), commits);
  return commits;
}

// An inode's number is soon used again, so its time of birth goes with it.
std::string Store::file_identity() const {
  struct statx file {};
  if (statx(AT_FDCWD, (folder_ / database_name).c_str(), 0, STATX_INO | STATX_BTIME, &file) != 0)
    throw std::system_error(errno, std::generic_category(), "statx");
  return fmt::format("{} {}.{}", file.stx_ino, file.stx_btime.tv_sec, file.stx_btime.tv_nsec);
}

std::vector<Row> Store::read(Table table) {
  std::vector<Row> rows;
  const Statement select = prepare(fmt::format("SELECT kind, key, body, checksum FROM {}", sql_name(table)));
  while (step(select)) {
    Row& row = rows.emplace_back();
    row.kind = sqlite3_column_int(select.get(), 0);
    row.key = sqlite3_column_int64(select.get(), 1);
    if (const void* body = sqlite3_column_blob(select.get(), 2)) {
      row.body.assign(static_cast<const char*>(body), sqlite3_column_bytes(select.get(), 2));
    }
    if (checksum(row) != sqlite3_column_int64(select.get(), 3)) damaged("a record fails its checksum");
  }
  return rows;
}

void Store::put(Table table, const std::vector<Row>& rows) {
  if (rows.empty()) return;
  const Statement replace = prepare(fmt::format("REPLACE INTO {} VALUES (?, ?, ?, ?)", sql_name(table)));
  const Statement erase = prepare(fmt::format("DELETE FROM {} WHERE kind = ? AND key = ?", sql_name(table)));
  for (const Row& row : rows) {
    const Statement& statement = row.body.empty() ? erase : replace;
    sqlite3_bind_int64(statement.get(), 1, row.kind);
    sqlite3_bind_int64(statement.get(), 2, static_cast<std::int64_t>(row.key));
    if (!row.body.empty()) {
      sqlite3_bind_blob64(statement.get(), 3, row.body.data(), row.body.size(), SQLITE_STATIC);
      sqlite3_bind_int64(statement.get(), 4, checksum(row));
    }
    step(statement);
    sqlite3_reset(statement.get());
  }
}

void Store::write(const Transaction& transaction) {
  if (sqlite3_get_autocommit(database_.get()) == 0) execute("ROLLBACK");  // What a failed write left open.
  execute(transaction.replaces_facts ? "BEGIN IMMEDIATE; DELETE FROM facts" : "BEGIN IMMEDIATE");
  if (transaction.format && transaction.format != format_)
    execute(fmt::format("PRAGMA user_version = {}", static_cast<int>(*transaction.format)));
  put(Table::facts, transaction.facts);
  put(Table::local, transaction.local);
  const std::uint64_t id = transaction.id.value_or(id_);
  execute(fmt::format("UPDATE store SET id = {}, commits = {}; COMMIT", id, commits_ + 1));
  id_ = id;
  if (transaction.format) format_ = transaction.format;
  ++commits_;
  write_count();
}

void Store::damaged(const std::string& why) const {
  throw StoreError(
      fmt::format("the store in {} is damaged: {}. To start empty, stop every holder or wait out its lease "
                  "or TTL, then move "
                  "the folder away",
                  quoted(folder_.string()), why));
}

Store::Statement Store::prepare(const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &statement, nullptr));
  return Statement(statement);
}

void Store::execute(const std::string& sql) {
  check(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::int64_t Store::query_number(const std::string& sql) {
  const Statement select = prepare(sql);
  if (!step(select)) damaged("a record is missing");
  return sqlite3_column_int64(select.get(), 0);
}

bool Store::step(const Statement& statement) {
  const int result = sqlite3_step(statement.get());
  check(result);
  return result == SQLITE_ROW;
}

void Store::check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return;
  std::string cause = escaped(sqlite3_errmsg(database_.get()));
  if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR) damaged(cause);
  if (const int error = sqlite3_system_errno(database_.get()); error != 0 && result != SQLITE_FULL) {
    cause += " (" + errno_text(error) + ")";
  }
  throw StoreError(
      fmt::format("cannot write to the data folder {}: {}. Free some space there, or make it writable",
                  quoted(folder_.string()), cause));
}

}  // namespace baton::broker

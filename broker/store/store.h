#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/system/posix.h"

struct sqlite3;
struct sqlite3_stmt;

namespace baton::broker {

// Its message names the folder, the cause and the cure.
class StoreError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Row {
  unsigned kind = 0;  // From 1.
  std::uint64_t key = 0;
  std::string body;  // Empty deletes the row.
};

// A data folder: checksummed rows in SQLite, locked against a second process. It refuses to open if it
// has lost anything that it once reported as written. docs/design.md has the format.
class Store {
 public:
  // SQLite's application id: "BATN" and "BATW".
  enum class Purpose { broker = 0x4241544e, witness = 0x42415457 };

  // SQLite's user version. A release refuses a later one than it knows, and says to upgrade.
  enum class Format { release_0_1 = 1, release_0_2 = 2 };

  // Release 0.1 refuses a fact that it does not know, and never looks at the local table.
  enum class Table { facts, local };

  struct Transaction {
    std::vector<Row> facts;
    bool replaces_facts = false;
    std::vector<Row> local;
    std::optional<Format> format;
    std::optional<std::uint64_t> id;
  };

  Store(std::filesystem::path folder, Purpose purpose);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  // Random, and made with the folder.
  [[nodiscard]] std::uint64_t id() const { return id_; }

  // Names the database as a file: renaming it changes nothing, and a copy has another.
  [[nodiscard]] std::string file_identity() const;

  // Its last process crashed, or still had it open when this copy was made.
  [[nodiscard]] bool was_left_running() const { return was_left_running_; }

  std::vector<Row> read(Table table = Table::facts);

  // It is on disk when this returns.
  void write(const Transaction& transaction);

  [[noreturn]] void damaged(const std::string& why) const;

 private:
  struct Close {
    void operator()(sqlite3* database) const;
    void operator()(sqlite3_stmt* statement) const;
  };
  using Statement = std::unique_ptr<sqlite3_stmt, Close>;

  void lock_folder();
  void create_database();
  void open_database(const std::filesystem::path& file);
  void verify();
  [[nodiscard]] std::string read_count() const;
  void write_count();
  [[nodiscard]] std::uint64_t commits_reported() const;

  void put(Table table, const std::vector<Row>& rows);
  Statement prepare(const std::string& sql);
  void execute(const std::string& sql);
  std::int64_t query_number(const std::string& sql);
  bool step(const Statement& statement);
  void check(int result) const;

  std::filesystem::path folder_;
  Purpose purpose_;
  FileDescriptor lock_file_;
  std::unique_ptr<sqlite3, Close> database_;
  std::uint64_t id_ = 0;
  std::uint64_t commits_ = 0;
  std::optional<Format> format_;  // Once this process has written one.
  bool was_left_running_ = false;
};

// It differs after each restart of the machine. It is empty if the kernel does not say.
std::string this_boot();

}  // namespace baton::broker

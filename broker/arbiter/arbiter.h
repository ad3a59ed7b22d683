#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <stdexcept>

#include "broker/replica/arrangement.h"
#include "common/net/address.h"
#include "common/net/keys.h"

namespace baton::broker {

// There was no usable answer. A swap that ends this way may still land.
class ArbiterError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Keeps one group's roster, durably, and changes it only by compare-and-swap. Calls block for as long as
// `Patience` allows each endpoint, and come from one thread.
class Arbiter {
 public:
  virtual ~Arbiter() = default;

  // Empty if there is none.
  virtual Roster read() = 0;

  // Stores `next` if the record equals `expected`. Either way, returns the record as it then stands.
  virtual Roster swap(const Roster& expected, const Roster& next) = 0;

  // Fails if a swap would, as when the disk is full. It changes nothing. `current` is the record as last
  // read.
  virtual void test_write(const Roster& current) = 0;

  // Makes this call and all later ones give up soon. Any thread may call it.
  void interrupt() { interrupted_ = true; }

 protected:
  [[nodiscard]] const std::atomic<bool>& interrupted() const { return interrupted_; }

 private:
  std::atomic<bool> interrupted_ = false;
};

struct ArbiterSettings {
  Arbitration kind = Arbitration::none;
  std::string text;  // What parse() read, in one spelling.
  std::vector<Address> endpoints;
  std::string group = "default";

  // For etcd.
  bool tls = false;
  std::filesystem::path ca;
  std::filesystem::path certificate;
  std::filesystem::path key;
  std::string user;
  std::filesystem::path password_file;

  // Reads witness://host:port[/group], etcd://host:port[,host:port]/group, the same with etcds://, or
  // none, and keeps the files. Throws std::invalid_argument.
  void parse(std::string_view given);

  // Another arbiter, to be reached with the same files and user. Throws std::invalid_argument.
  [[nodiscard]] ArbiterSettings for_another(std::string_view given) const;

  [[nodiscard]] ArbiterName name() const { return {kind, text}; }
};

inline constexpr std::string_view arbiter_choices =
    "\n  witness://host:port[/NAME]         a third machine that runs: batond witness"
    "\n  etcd://host:port[,host:port]/NAME  an etcd cluster that you already have; etcds:// for TLS"
    "\n  none                               just two machines; a partition can give a lock two holders";

// Asked at each connection to a witness, since keys can be reloaded.
using CurrentCredentials = std::function<std::optional<Credentials>()>;

// Throws std::runtime_error if a certificate, a key or a password file is unusable.
void check_etcd_files(const ArbiterSettings& settings);

// Null for none. Throws std::runtime_error if a file is unusable.
std::unique_ptr<Arbiter> make_arbiter(const ArbiterSettings& settings, CurrentCredentials credentials = {});
std::unique_ptr<Arbiter> make_witness_client(const ArbiterSettings& settings, CurrentCredentials credentials);
std::unique_ptr<Arbiter> make_etcd_client(const ArbiterSettings& settings);

}  // namespace baton::broker

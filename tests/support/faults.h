#pragma once

#include <chrono>
#include <string>

#include "tests/support/harness/files.h"
#include "tests/support/harness/process.h"

namespace baton::test {

// Faults of the disk, the wall clock and name lookup, in the programs that are started with env().
class Faults {
 public:
  [[nodiscard]] Environment env() const;

  void stall_disk() { set("disk", "stalled"); }
  void fill_disk() { set("disk", "full"); }
  void mend_disk() { set("disk", "well"); }

  // Whether a write has ever had to wait for the stalled disk.
  [[nodiscard]] bool disk_was_waited_for() const { return is_symlink(switches_ / "disk-waited"); }

  // From the true time.
  void shift_wall_clock(std::chrono::seconds offset) { set("clock", std::to_string(offset.count())); }

  // `host` ends in ".test". Until it is given an address, it does not resolve. Several go between commas, and
  // "stalled" makes lookups wait.
  void resolve(const std::string& host, const std::string& address) { set(host, address); }

 private:
  void set(const std::string& name, const std::string& value);

  TempDir switches_;
};

}  // namespace baton::test

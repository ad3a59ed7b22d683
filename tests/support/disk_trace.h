// What the disk shim and the test that preloads it agree on. Their files are in $DISK_WORKSHOP.
#pragma once

#include <atomic>
#include <cstdint>

namespace baton::test::disk {

inline constexpr const char* trace_file = "trace";
inline constexpr const char* controls_file = "controls";
inline constexpr const char* boot_file = "boot";

// It has a hard link to each file, named after its inode. So no inode's number is used twice, and a file
// whose removal was lost can come back as itself.
inline constexpr const char* inodes_folder = "inodes";

// The trace is a row of these, each followed by `size` bytes.
struct Event {
  enum class Kind : std::uint64_t {
    write,
    resize,  // To `offset`.
    file_sync,
    folder_sync,  // Its bytes are lines: the folder's path, then "INODE NAME" for each entry.
  };

  Kind kind = Kind::write;
  std::uint64_t inode = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

// In a listing, this is the inode of every folder.
inline constexpr std::uint64_t a_folder = 0;

inline constexpr std::int64_t every_sync = INT64_MAX;

// Both processes map this. Syncs are numbered from 1 as they begin, and each waits until it is allowed.
struct Controls {
  std::atomic<std::int64_t> begun = 0;
  std::atomic<std::int64_t> allowed = every_sync;

  // From the next sync of this inode, only `allowed_from_tripwire` syncs are allowed.
  std::atomic<std::uint64_t> tripwire = 0;
  std::atomic<std::int64_t> allowed_from_tripwire = 0;

  std::atomic<bool> ignores_syncs = false;
};

}  // namespace baton::test::disk

#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/disk_trace.h"

namespace baton::test::disk {

std::uint64_t inode_of(const std::filesystem::path& path);

// What a disk must still have after a power cut: each file's bytes as of its last sync, and each folder's
// names as of its own. It starts out empty.
class Image {
 public:
  // Asked for each unsynced sector, change of size and change of name, whether it reached the disk anyway.
  using Luck = std::function<bool()>;

  explicit Image(std::filesystem::path inodes) : inodes_(std::move(inodes)) {}

  void replay(std::string_view trace);

  // Makes `folder` what the cut has left of it. A file that survives keeps its inode.
  void restore(const std::filesystem::path& folder, const Luck& luck);

 private:
  struct Change {
    Event event;
    std::string bytes;
  };

  struct File {
    std::string bytes;
    std::vector<Change> unsynced;

    void settle(const Luck& luck);
  };

  using Names = std::map<std::string, std::uint64_t>;

  void note_names(const std::string& listing);
  Names settle_names(const std::filesystem::path& folder, const Luck& luck);

  std::filesystem::path inodes_;
  std::map<std::uint64_t, File> files_;
  std::map<std::filesystem::path, Names> folders_;
};

}  // namespace baton::test::disk

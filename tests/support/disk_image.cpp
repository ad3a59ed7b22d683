#include "tests/support/disk_image.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "tests/support/harness/fd.h"
#include "tests/support/harness/files.h"

namespace baton::test::disk {

std::uint64_t inode_of(const std::filesystem::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) throw_errno("stat " + path.string());
  return S_ISDIR(status.st_mode) ? a_folder : status.st_ino;
}

void Image::replay(std::string_view trace) {
  for (Event event; trace.size() >= sizeof event; trace.remove_prefix(sizeof event + event.size)) {
    std::memcpy(&event, trace.data(), sizeof event);
    std::string bytes(trace.substr(sizeof event, event.size));
    if (bytes.size() < event.size) return;
    if (event.kind == Event::Kind::folder_sync) {
      note_names(bytes);
    } else if (event.kind == Event::Kind::file_sync) {
      files_[event.inode].settle([] { return true; });
    } else {
      files_[event.inode].unsynced.push_back({event, std::move(bytes)});
    }
  }
}

void Image::restore(const std::filesystem::path& folder, const Luck& luck) {
  for (const auto& [name, inode] : settle_names(folder, luck)) {
    const std::filesystem::path path = folder / name;
    if (inode == a_folder) {
      create_directory(path);
      restore(path, luck);
      continue;
    }
    if (!exists(path)) create_hard_link(inodes_ / std::to_string(inode), path);
    File& file = files_[inode];
    file.settle(luck);
    write_file(path, file.bytes);
  }
}

void Image::File::settle(const Luck& luck) {
  constexpr std::size_t sector = 512;
  for (const auto& [event, written] : std::exchange(unsynced, {})) {
    if (event.kind == Event::Kind::resize && luck()) bytes.resize(event.offset);
    for (std::size_t done = 0, size = 0; done < written.size(); done += size) {
      const std::size_t at = event.offset + done;
      size = std::min(sector - at % sector, written.size() - done);
      if (!luck()) continue;
      bytes.resize(std::max(bytes.size(), at + size));
      bytes.replace(at, size, written, done, size);
    }
  }
}

void Image::note_names(const std::string& listing) {
  std::istringstream lines(listing);
  std::string name;
  std::getline(lines, name);
  Names& names = folders_[name];
  names.clear();
  for (std::uint64_t inode = 0; lines >> inode && std::getline(lines.ignore(), name);) names[name] = inode;
}

// Also removes from the real folder whatever has not survived.
Image::Names Image::settle_names(const std::filesystem::path& folder, const Luck& luck) {
  Names present;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    present[entry.path().filename()] = inode_of(entry.path());

  Names& names = folders_[folder];
  std::erase_if(names, [&](const auto& entry) { return !present.contains(entry.first) && luck(); });
  for (const auto& [name, inode] : present) {
    const std::filesystem::path path = folder / name;
    if (names.contains(name) && names.at(name) == inode) continue;
    if (luck()) {
      names[name] = inode;
      const std::filesystem::path pinned = inodes_ / std::to_string(inode);
      if (inode != a_folder && !exists(pinned)) create_hard_link(path, pinned);
    } else {
      remove_all(path);
      std::erase_if(folders_, [&](const auto& entry) {
        return (entry.first.string() + "/").starts_with(path.string() + "/");
      });
    }
  }
  return names;
}

}  // namespace baton::test::disk

#include "tests/support/power.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <new>
#include <random>
#include <thread>

namespace baton::test {

Power::Power(Daemon& daemon)
    : daemon_(daemon),
      root_(canonical(daemon.data().parent_path())),
      image_(workshop_ / disk::inodes_folder) {
  create_directory(workshop_ / disk::inodes_folder);
  write_file(workshop_ / disk::controls_file, std::string(sizeof(disk::Controls), '\0'));
  const Fd file(open((workshop_ / disk::controls_file).c_str(), O_RDWR | O_CLOEXEC));
  void* mapped = mmap(nullptr, sizeof(disk::Controls), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (mapped == MAP_FAILED) throw_errno("map the disk's controls");
  controls_ = static_cast<disk::Controls*>(mapped);
  boot();
  daemon.env = {{"LD_PRELOAD", BATON_DISK_SHIM},
                {"DISK_ROOT", root_},
                {"DISK_WORKSHOP", workshop_.path()},
                {"ASAN_OPTIONS", "verify_asan_link_order=0"}};
}

// The daemon outlives this, and must be able to stop.
Power::~Power() {
  controls_->tripwire = 0;
  controls_->allowed = disk::every_sync;
  munmap(controls_, sizeof(disk::Controls));
}

void Power::sync_only_for(const std::function<void()>& call) {
  stall_after(0);
  const std::jthread slow_disk([this](const std::stop_token& stop) {
    const auto has_returned = [&] { return stop.stop_requested(); };
    while (!has_returned()) {
      if (!eventually([&] { return has_returned() || is_stalled(); })) continue;
      const std::int64_t waiting = controls_->begun;
      if (!eventually(has_returned, head_start)) controls_->allowed = waiting;
    }
  });
  call();
}

void Power::stall_after(int count) { controls_->allowed = controls_->begun + count; }

void Power::stall_after(int count, const std::filesystem::path& file) {
  controls_->allowed_from_tripwire = count;
  controls_->tripwire = disk::inode_of(file);
}

void Power::cut(std::optional<unsigned> seed) {
  if (daemon_.is_awake()) daemon_.kill();
  image_.replay(read_file(workshop_ / disk::trace_file));
  // A commit survives only if all its sectors do, so some cuts must keep nearly everything.
  std::mt19937 random(seed.value_or(0));
  const unsigned one_lost_in = 2U << (random() % 6);
  image_.restore(root_, [&] { return seed && random() % one_lost_in != 0; });
  boot();
}

void Power::boot() {
  write_file(workshop_ / disk::trace_file, "");
  write_file(workshop_ / disk::boot_file, "boot-" + std::to_string(++boots_));
  new (controls_) disk::Controls;
}

}  // namespace baton::test

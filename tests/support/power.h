#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

#include "tests/support/daemon.h"
#include "tests/support/disk_image.h"

namespace baton::test {

// The power supply of a daemon's machine. A cut loses what the daemon has not synced, and reboots.
class Power {
 public:
  // How long a stalled sync is kept waiting, so that an answer which does not wait for it arrives first.
  static constexpr std::chrono::milliseconds head_start{15};

  // The daemon is not running, and has no data folder yet.
  explicit Power(Daemon& daemon);
  Power(const Power&) = delete;
  Power& operator=(const Power&) = delete;
  ~Power();

  // Lets a sync finish only once `call` has been seen to wait for it, and none after `call` has returned.
  void sync_only_for(const std::function<void()>& call);

  // These let `count` more syncs finish, and none after them. The second counts from the next sync of `file`.
  void stall_after(int count);
  void stall_after(int count, const std::filesystem::path& file);
  [[nodiscard]] bool is_stalled() const { return controls_->begun > controls_->allowed; }

  // For controls: until the next cut, syncs return as usual but make nothing safe.
  void ignore_syncs() { controls_->ignores_syncs = true; }

  // Kills the daemon if it is running. With a seed, a random part of what was not synced survives.
  void cut(std::optional<unsigned> seed = {});

 private:
  void boot();

  Daemon& daemon_;
  std::filesystem::path root_;
  TempDir workshop_;
  disk::Image image_;
  disk::Controls* controls_ = nullptr;
  int boots_ = 0;
};

}  // namespace baton::test

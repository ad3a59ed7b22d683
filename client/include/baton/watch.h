#pragma once

#include <baton/export.h>
#include <baton/info.h>
#include <baton/options.h>

#include <memory>
#include <optional>
#include <vector>

namespace baton {

namespace detail {
class Engine;
struct Operations;
}  // namespace detail

// The changes of holder of one name, pushed by the broker and kept in order until they are read. It carries
// on through restarts and failovers; of what happened while it was out of touch, it shows only the result.
// One thread at a time may read it. In a forked child it throws ErrorCode::closed.
class BATON_API Watch {
 public:
  Watch(Watch&& other) noexcept = default;
  Watch& operator=(Watch&& other) noexcept;
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

  // The holders after the next change, by token, or the first time, the holders now. None means free.
  // Empty after the timeout or a cancel. It shows the 64 newest holders, and keeps 4,096 unread changes.
  [[nodiscard]] std::optional<std::vector<HolderInfo>> next(const WaitOptions& options = {});

 private:
  friend struct detail::Operations;
  Watch(std::shared_ptr<detail::Engine> engine, std::uint64_t id) : engine_(std::move(engine)), id_(id) {}

  std::shared_ptr<detail::Engine> engine_;
  std::uint64_t id_ = 0;
};

}  // namespace baton

#pragma once

#include <deque>

#include "client/runtime/operation.h"

namespace baton::detail {

// Carries the ends of operations to a loop that polls one descriptor. While that loop keeps coming back, it
// reads the brokers' answers itself, which spares two other threads a wake-up. Any thread may call it.
template <class Item>
class Inbox {
 public:
  explicit Inbox(std::shared_ptr<Engine> engine) : engine_(std::move(engine)) {
    Poller{fd()}.control(EPOLL_CTL_ADD, bell_.fd());
  }

  [[nodiscard]] int fd() const { return epoll_->get(); }

  // `convert` makes the item from the operation's ending. It runs on any thread, and must not throw.
  template <class Value>
  void submit(Operation<Value> operation, auto convert) {
    ++running_;
    std::move(operation).submit_by(
        [this, convert = std::move(convert)](auto ending) mutable {
          Item item = convert(std::move(ending));
          --running_;
          post(std::move(item));
        },
        [this](const std::shared_ptr<Engine>& engine, Job& job) {
          if (engine->submit(job, epoll_, /*may_batch=*/true)) return;
          const std::scoped_lock lock(mutex_);
          ring();  // The next take() sends it, with whatever else has come by then.
        });
  }

  void post(Item item) {
    const std::scoped_lock lock(mutex_);
    items_.push_back(std::move(item));
    if (takers_ == 0) ring();
  }

  std::optional<Item> take() {
    std::unique_lock lock(mutex_);
    if (items_.empty()) {
      if (std::exchange(has_rung_, false)) bell_.clear();
      ++takers_;
      lock.unlock();
      engine_->serve(epoll_, running_ != 0);
      lock.lock();
      --takers_;
      if (items_.empty()) return std::nullopt;
    }
    std::optional<Item> item(std::move(items_.front()));
    items_.pop_front();
    if (!items_.empty()) ring();
    return item;
  }

 private:
  void ring() {
    if (!std::exchange(has_rung_, true)) bell_.ring();
  }

  std::shared_ptr<Engine> engine_;
  Borrower epoll_ = std::make_shared<FileDescriptor>(epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll");
  Doorbell bell_;
  std::atomic<std::size_t> running_ = 0;

  std::mutex mutex_;
  std::deque<Item> items_;
  std::size_t takers_ = 0;
  bool has_rung_ = false;
};

}  // namespace baton::detail

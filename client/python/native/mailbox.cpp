#include "client/python/native/mailbox.h"

#include <algorithm>

namespace baton::python {

Mailbox::Mailbox(Kind kind) : may_batch_(kind == Kind::batching) {
  if (kind == Kind::plain) return;
  epoll_ = std::make_shared<FileDescriptor>(epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll");
  detail::Poller{epoll_->get()}.control(EPOLL_CTL_ADD, bell_.fd());
}

std::shared_ptr<Mailbox> Mailbox::for_one_job() {
  // None is ever destroyed. A daemon thread may be waiting on it at exit, and a forked child may have closed
  // its descriptors and used their numbers again.
  static auto& reading = *new std::vector<std::shared_ptr<Mailbox>>();
  if (reading.empty() || reading.back()->is_inherited())
    reading.push_back(std::make_shared<Mailbox>(Kind::reading));
  return reading.back()->jobs_ == 0 ? reading.back() : std::make_shared<Mailbox>(Kind::plain);
}

void Mailbox::remove_job() {
  if (--jobs_ != 0 || is_inherited()) return;
  for (const auto& lender : lenders_) {
    if (const auto engine = lender.lock()) engine->stop_serving(epoll_);
  }
}

void Mailbox::submit(const std::shared_ptr<detail::Engine>& engine, detail::Job& job) {
  if (!epoll_ || is_inherited()) return engine->submit(job);
  std::erase_if(lenders_,
                [&engine](const auto& lender) { return lender.expired() || lender.lock() == engine; });
  lenders_.push_back(engine);
  if (engine->submit(job, epoll_, may_batch_)) return;
  const std::scoped_lock lock(mutex_);
  ring();
}

void Mailbox::post(std::uint64_t job) {
  if (is_inherited()) return;
  const std::scoped_lock lock(mutex_);
  if (may_batch_) finished_.push_back(job);
  if (!is_taking_) ring();
}

void Mailbox::ring() {
  if (!std::exchange(has_rung_, true)) bell_.ring();
}

// A forked child shares the descriptors, and must not take the parent's news.
std::vector<std::uint64_t> Mailbox::take() {
  if (is_inherited()) return {};
  std::unique_lock lock(mutex_);
  is_taking_ = true;
  lock.unlock();
  std::erase_if(lenders_, [this](const auto& lender) {
    const auto engine = lender.lock();
    return !engine || !engine->serve(epoll_, jobs_ != 0);
  });
  lock.lock();
  is_taking_ = false;
  if (std::exchange(has_rung_, false)) bell_.clear();
  return std::exchange(finished_, {});
}

}  // namespace baton::python

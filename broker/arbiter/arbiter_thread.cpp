#include "broker/arbiter/arbiter_thread.h"

namespace baton::broker {

ArbiterThread::ArbiterThread(std::unique_ptr<Arbiter> arbiter, const Doorbell& news)
    : arbiter_(std::move(arbiter)),
      news_(news),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void ArbiterThread::submit(ArbiterRequest request) {
  const std::scoped_lock lock(mutex_);
  request_ = std::move(request);
  submitted_.notify_one();
}

std::optional<ArbiterReply> ArbiterThread::take_reply() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(reply_, std::nullopt);
}

void ArbiterThread::run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (submitted_.wait(lock, stop, [this] { return request_.has_value(); }) && !stop.stop_requested()) {
    const ArbiterRequest request = *std::exchange(request_, std::nullopt);
    lock.unlock();
    ArbiterReply reply;
    try {
      reply.roster = request.next ? arbiter_->swap(request.expected, *request.next) : arbiter_->read();
    } catch (const ArbiterError& error) {
      reply.failure = error.what();
    }
    lock.lock();
    reply_ = std::move(reply);
    news_.ring();
  }
}

}  // namespace baton::broker

#include "broker/arbiter/arbiter_thread.h"

namespace baton::broker {

namespace {

ArbiterReply ask(Arbiter& arbiter, const ArbiterRequest& request) {
  ArbiterReply reply;
  bool is_answered = false;
  try {
    reply.roster = request.next ? arbiter.swap(request.expected, *request.next) : arbiter.read();
    is_answered = true;
    if (request.tests_write) arbiter.test_write(reply.roster);
  } catch (const ArbiterError& error) {
    (is_answered ? reply.write_failure : reply.failure) = error.what();
  }
  return reply;
}

}  // namespace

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
  const std::stop_callback on_stop(stop, [this] { arbiter_->interrupt(); });
  std::unique_lock lock(mutex_);
  while (submitted_.wait(lock, stop, [this] { return request_.has_value(); }) && !stop.stop_requested()) {
    const ArbiterRequest request = *std::exchange(request_, std::nullopt);
    lock.unlock();
    ArbiterReply reply = ask(*arbiter_, request);
    lock.lock();
    reply_ = std::move(reply);
    news_.ring();
  }
}

}  // namespace baton::broker

#include "broker/arbiter/arbiter_thread.h"

namespace baton::broker {

ArbiterThread::ArbiterThread(ArbiterSettings settings, CurrentCredentials credentials, const Doorbell& news)
    : settings_(std::move(settings)),
      credentials_(std::move(credentials)),
      news_(news),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void ArbiterThread::submit(ArbiterRequest request) {
  const std::scoped_lock lock(mutex_);
  if (request.arbiter != client_name_) interrupt();
  request_ = std::move(request);
  submitted_.notify_one();
}

std::optional<ArbiterReply> ArbiterThread::take_reply() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(reply_, std::nullopt);
}

void ArbiterThread::interrupt() {
  if (client_) client_->interrupt();
  client_name_.clear();
}

// Making a client reads files, and ending one may wait, so neither is done under the lock.
std::shared_ptr<Arbiter> ArbiterThread::client_for(const std::string& name) {
  std::unique_lock lock(mutex_);
  if (name == client_name_) return client_;
  std::shared_ptr<Arbiter> client = std::exchange(client_, nullptr);
  client_name_.clear();
  lock.unlock();
  client = make_arbiter(settings_.for_another(name), credentials_);
  lock.lock();
  client_ = client;
  client_name_ = name;
  if (is_stopping_ || (request_ && request_->arbiter != name)) interrupt();
  return client;
}

ArbiterReply ArbiterThread::ask(const ArbiterRequest& request) {
  ArbiterReply reply{.call = request.call};
  bool is_answered = false;
  try {
    const std::shared_ptr<Arbiter> arbiter = client_for(request.arbiter);
    reply.roster = request.next ? arbiter->swap(request.expected, *request.next) : arbiter->read();
    is_answered = true;
    if (request.tests_write) arbiter->test_write(reply.roster);
  } catch (const std::exception& error) {
    (is_answered ? reply.write_failure : reply.failure) = error.what();
  }
  return reply;
}

void ArbiterThread::run(const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [this] {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
    interrupt();
  });
  std::unique_lock lock(mutex_);
  while (submitted_.wait(lock, stop, [this] { return request_.has_value(); }) && !stop.stop_requested()) {
    const ArbiterRequest request = *std::exchange(request_, std::nullopt);
    lock.unlock();
    ArbiterReply reply = ask(request);
    lock.lock();
    reply_ = std::move(reply);
    news_.ring();
  }
}

}  // namespace baton::broker

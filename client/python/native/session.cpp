#include "client/python/native/session.h"

#include <future>
#include <set>

namespace baton::python {
namespace {

// For calls that cannot be cancelled. If no broker answers them, the last to give up closes the Client.
constexpr std::chrono::seconds wait_for_calls(1);

std::set<Session*>& live_sessions() {
  static auto* const sessions = new std::set<Session*>();
  return *sessions;
}

}  // namespace

struct Session::Shared {
  explicit Shared(std::unique_ptr<Client> made) : client(std::move(made)) {}

  pid_t process = getpid();
  std::stop_source closing;
  std::promise<void> gone;  // Never kept: it breaks once the Client has been destroyed.
  std::unique_ptr<Client> client;
};

Session::Session(ClientOptions options)
    : shared_(std::make_shared<Shared>(std::make_unique<Client>(std::move(options)))) {
  live_sessions().insert(this);
}

Session::~Session() {
  live_sessions().erase(this);
  in_this_process();
  end(std::move(shared_));
}

// The parent's jobs will never let go of their shares in a forked child.
const std::shared_ptr<Session::Shared>& Session::in_this_process() {
  if (shared_ && shared_->process != getpid()) shared_ = std::make_shared<Shared>(std::move(shared_->client));
  return shared_;
}

Client& Session::client() {
  if (!in_this_process()) throw Error(ErrorCode::closed, "the client is closed: make a new one");
  return *shared_->client;
}

std::stop_token Session::closing() {
  client();
  return shared_->closing.get_token();
}

void Session::run(Job& job, Work work) {
  client();
  job.run([shared = shared_, work = std::move(work)](std::stop_source& cancel) {
    const std::stop_callback on_close(shared->closing.get_token(), [&] { cancel.request_stop(); });
    return work(*shared->client, cancel.get_token());
  });
}

void Session::close(Job& job) {
  in_this_process();
  job.run([shared = std::move(shared_)](std::stop_source&) mutable {
    end(std::move(shared));
    return Result();
  });
}

void Session::close_all() {
  std::vector<std::future<void>> endings;
  for (Session* session : live_sessions()) {
    session->in_this_process();
    endings.push_back(std::async(end, std::move(session->shared_)));
  }
}

void Session::end(std::shared_ptr<Shared> shared) {
  if (!shared) return;
  const std::future<void> gone = shared->gone.get_future();
  shared->closing.request_stop();
  shared.reset();
  gone.wait_for(wait_for_calls);
}

}  // namespace baton::python

#include "client/python/native/session.h"

#include <future>
#include <set>

namespace baton::python {
namespace {

std::set<Session*>& live_sessions() {
  static auto* const sessions = new std::set<Session*>();
  return *sessions;
}

}  // namespace

Session::Session(ClientOptions options) : client_(std::make_shared<Client>(std::move(options))) {
  live_sessions().insert(this);
}

Session::~Session() { live_sessions().erase(this); }

Client& Session::client() {
  if (!client_) throw Error(ErrorCode::closed, "the client is closed: make a new one");
  return *client_;
}

void Session::close(Job& job) {
  job.run([client = std::move(client_)]() mutable {
    client.reset();
    return Result();
  });
}

void Session::close_all() {
  std::vector<std::future<void>> endings;
  for (Session* session : live_sessions())
    endings.push_back(std::async([client = std::move(session->client_)]() mutable { client.reset(); }));
}

}  // namespace baton::python

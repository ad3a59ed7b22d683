#pragma once

#include <baton/client.h>

#include "client/python/native/job.h"

namespace baton::python {

// A Client that can be closed while jobs use it, and is closed at exit. Call it with the GIL.
class Session {
 public:
  using Work = std::function<Result(Client&, const std::stop_token& cancel)>;

  explicit Session(ClientOptions options);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // These three throw ErrorCode::closed once it is closed.
  Client& client();
  std::stop_token closing();
  void run(Job& job, Work work);

  void close(Job& job);

  // For when the interpreter has stopped, and no daemon thread can go on working under a lock.
  static void close_all();

 private:
  struct Shared;

  const std::shared_ptr<Shared>& in_this_process();
  static void end(std::shared_ptr<Shared> shared);

  std::shared_ptr<Shared> shared_;
};

}  // namespace baton::python

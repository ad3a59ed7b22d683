#pragma once

#include <baton/client.h>

#include "client/python/native/job.h"

namespace baton::python {

// A Client that Python can close, and that is closed at exit. Call it with the GIL.
class Session {
 public:
  explicit Session(ClientOptions options);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // Throws ErrorCode::closed once it is closed.
  Client& client();

  void close(Job& job);

  // For when the interpreter has stopped, and no daemon thread can go on working under a lock.
  static void close_all();

 private:
  std::shared_ptr<Client> client_;
};

}  // namespace baton::python

#pragma once

#include <uv.h>

#include "client/node/native/values.h"

namespace baton::node {

// One client on one event loop, be that the main thread's or a worker's. It deletes itself after close(), or
// when its thread's JavaScript ends.
class Link {
 public:
  // `receive` is called with an array of results, and once more with nothing when the client has closed.
  Link(napi_env env, baton_client* client, napi_value receive);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  [[nodiscard]] baton_client* client() const { return client_; }

  // Only a busy link keeps the process alive.
  void set_busy(bool is_busy);

  // Waits for the broker on another thread.
  void close();

 private:
  ~Link();

  void deliver();
  void call_back(napi_value results);
  void destroy();

  napi_env env_;
  baton_client* client_;
  napi_ref receive_ = nullptr;
  napi_async_context context_ = nullptr;
  napi_async_cleanup_hook_handle cleanup_ = nullptr;
  napi_async_work closing_ = nullptr;
  uv_poll_t poll_{};
};

}  // namespace baton::node

#include "client/node/native/link.h"

namespace baton::node {
namespace {

// The event loop has other work too.
constexpr std::size_t results_per_turn = 1024;

uv_handle_t* handle_of(uv_poll_t& poll) { return reinterpret_cast<uv_handle_t*>(&poll); }

}  // namespace

Link::Link(napi_env env, baton_client* client, napi_value receive) : env_(env), client_(client) {
  napi_create_reference(env, receive, 1, &receive_);
  napi_async_init(env, nullptr, text_value(env, "baton"), &context_);
  napi_add_async_cleanup_hook(
      env, [](napi_async_cleanup_hook_handle, void* self) { static_cast<Link*>(self)->destroy(); }, this,
      &cleanup_);
  uv_loop_t* loop = nullptr;
  napi_get_uv_event_loop(env, &loop);
  uv_poll_init(loop, &poll_, baton_fd(client));
  poll_.data = this;
  uv_poll_start(&poll_, UV_READABLE,
                [](uv_poll_t* poll, int, int) { static_cast<Link*>(poll->data)->deliver(); });
  set_busy(false);
}

Link::~Link() {
  baton_free(client_);
  napi_remove_async_cleanup_hook(cleanup_);
}

void Link::set_busy(bool is_busy) { is_busy ? uv_ref(handle_of(poll_)) : uv_unref(handle_of(poll_)); }

void Link::deliver() {
  napi_handle_scope scope = nullptr;
  napi_open_handle_scope(env_, &scope);
  std::vector<napi_value> results;
  for (baton_result* result = nullptr; (closing_ != nullptr || results.size() < results_per_turn) &&
                                       (result = baton_next(client_)) != nullptr;)
    results.push_back(take_result(env_, result));
  if (!results.empty()) call_back(array_value(env_, results));
  napi_close_handle_scope(env_, scope);
}

void Link::call_back(napi_value results) {
  napi_value receive = nullptr;
  napi_value global = nullptr;
  napi_get_reference_value(env_, receive_, &receive);
  napi_get_global(env_, &global);
  if (napi_make_callback(env_, context_, global, receive, results != nullptr ? 1 : 0, &results, nullptr) !=
      napi_pending_exception)
    return;
  napi_value error = nullptr;
  napi_get_and_clear_last_exception(env_, &error);
  napi_fatal_exception(env_, error);
}

void Link::close() {
  const auto wait = [](napi_env, void* self) { baton_close(static_cast<Link*>(self)->client_); };
  const auto finish = [](napi_env env, napi_status, void* self) {
    Link& link = *static_cast<Link*>(self);
    link.deliver();
    link.call_back(nullptr);
    napi_delete_async_work(env, link.closing_);
    link.destroy();
  };
  napi_create_async_work(env_, nullptr, text_value(env_, "baton.close"), wait, finish, this, &closing_);
  napi_queue_async_work(env_, closing_);
}

void Link::destroy() {
  if (uv_is_closing(handle_of(poll_)) != 0) return;
  napi_async_destroy(env_, context_);
  napi_delete_reference(env_, receive_);
  uv_close(handle_of(poll_), [](uv_handle_t* handle) { delete static_cast<Link*>(handle->data); });
}

}  // namespace baton::node

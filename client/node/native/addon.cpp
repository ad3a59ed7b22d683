// The C API for JavaScript, function for function. src/native.ts declares their types.
#include "client/node/native/link.h"

namespace baton::node {
namespace {

baton_client* client_in(napi_env env, napi_value link) { return object_in<Link>(env, link).client(); }

napi_value open_link(napi_env env, napi_callback_info info) {
  const auto [given, receive] = arguments_of<2>(env, info);
  const Fields options(env, given);
  baton_result* failure = nullptr;
  baton_client* client = baton_open(options.data(), options.size(), &failure);
  return client != nullptr ? object_value(env, new Link(env, client, receive)) : take_result(env, failure);
}

napi_value submit(napi_env env, napi_callback_info info) {
  const auto [link, tag, call, given] = arguments_of<4>(env, info);
  const Fields fields(env, given);
  return number_value(
      env, baton_submit(client_in(env, link), number_in(env, tag), static_cast<int>(number_in(env, call)),
                        fields.data(), fields.size()));
}

template <auto function>
napi_value with_number(napi_env env, napi_callback_info info) {
  const auto [link, number] = arguments_of<2>(env, info);
  if constexpr (std::is_void_v<decltype(function(nullptr, 0))>) {
    function(client_in(env, link), number_in(env, number));
    return nullptr;
  } else {
    return number_value(env, function(client_in(env, link), number_in(env, number)));
  }
}

napi_value set_busy(napi_env env, napi_callback_info info) {
  const auto [link, calls] = arguments_of<2>(env, info);
  object_in<Link>(env, link).set_busy(number_in(env, calls) != 0);
  return nullptr;
}

napi_value close_link(napi_env env, napi_callback_info info) {
  object_in<Link>(env, arguments_of<1>(env, info).front()).close();
  return nullptr;
}

napi_value close_now(napi_env env, napi_callback_info info) {
  baton_close(client_in(env, arguments_of<1>(env, info).front()));
  return nullptr;
}

napi_value start_broker(napi_env env, napi_callback_info info) {
  const Fields options(env, arguments_of<1>(env, info).front());
  baton_result* failure = nullptr;
  baton_test_broker* broker = baton_test_broker_start(options.data(), options.size(), &failure);
  if (broker == nullptr) return take_result(env, failure);
  napi_value started = nullptr;
  napi_create_object(env, &started);
  napi_set_named_property(env, started, "broker", object_value(env, broker));
  napi_set_named_property(env, started, "address", text_value(env, baton_test_broker_address(broker)));
  napi_set_named_property(env, started, "pid", number_value(env, baton_test_broker_pid(broker)));
  return started;
}

napi_value stop_broker(napi_env env, napi_callback_info info) {
  baton_test_broker_stop(&object_in<baton_test_broker>(env, arguments_of<1>(env, info).front()));
  return nullptr;
}

}  // namespace
}  // namespace baton::node

NAPI_MODULE_INIT() {
  using namespace baton::node;
  const std::initializer_list<std::pair<const char*, napi_callback>> functions{
      {"open", open_link},
      {"submit", submit},
      {"cancel", with_number<baton_cancel>},
      {"remaining", with_number<baton_remaining>},
      {"grace", with_number<baton_grace>},
      {"drop", with_number<baton_drop>},
      {"setBusy", set_busy},
      {"close", close_link},
      {"closeNow", close_now},
      {"startBroker", start_broker},
      {"stopBroker", stop_broker}};
  for (const auto& [name, function] : functions) {
    napi_value value = nullptr;
    napi_create_function(env, name, NAPI_AUTO_LENGTH, function, nullptr, &value);
    napi_set_named_property(env, exports, name, value);
  }
  return exports;
}

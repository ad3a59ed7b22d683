#pragma once

#include "client/src/operations.h"

namespace baton::detail {

inline Nothing nothing_in(const client::Outcome& /*outcome*/) { return {}; }
inline bool has_count(const client::Outcome& outcome) { return outcome.count != 0; }

// Both are static, since Clang 14 cannot instrument a shared coroutine for UBSan.
template <class Value, class Request>
static Operation<Value> send_and_await(Client& client, client::Feature feature, std::function<Request()> make,
                                       Value (*read)(const client::Outcome&)) {
  const auto request = make();
  Enter enter(Operations::engine_of(client));
  Engine& engine = co_await enter;
  const client::Id call = engine.core().group_for(feature).request(request);
  const client::Outcome& outcome = co_await OutcomeOf(call);
  co_return read(outcome);
}

// An operation that is one request to a group. `make` gives the request, and runs before this returns. It is
// a function so that a bad argument fails the operation, as any other error does.
template <class Value>
static Operation<Value> single_request(Client& client, client::Feature feature, const auto& make,
                                       Value (*read)(const client::Outcome&)) {
  // GCC warns of a caller's lambda in the frame of a coroutine that is defined in a header.
  return send_and_await(client, feature, std::function(make), read);
}

}  // namespace baton::detail

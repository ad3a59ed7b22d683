#include "broker/gateway/holding.h"

#include <fmt/core.h>

#include "broker/gateway/bodies.h"
#include "client/src/arguments.h"
#include "client/src/job_arguments.h"
#include "client/src/single_request.h"
#include "common/base/text.h"
#include "common/system/random.h"

namespace baton::gateway {
namespace {

using detail::Enter;
using detail::Operation;
using detail::Operations;
using detail::OutcomeOf;
using detail::refuse_if;

// In base 64, 128 bits take 22 characters.
constexpr std::size_t shortest_idempotency_key = 22;
constexpr std::size_t longest_idempotency_key = 256;

// Whoever still waits for a request that a repeat has displaced should ask again.
Operation<client::Outcome> take(Client& client, client::ClaimSpec spec, std::stop_token cancel) {
  const bool newest_wins = spec.newest_wins();
  Enter enter(Operations::engine_of(client), std::move(cancel));
  client::Core& core = (co_await enter).core();
  const client::Id call = core.acquire(std::move(spec));
  client::Outcome& outcome = co_await OutcomeOf(call, ErrorCode::superseded);
  if (outcome.error)
    throw Error(newest_wins ? ErrorCode::superseded : ErrorCode::unavailable, outcome.error->what());
  co_return std::move(outcome);
}

std::uint64_t count_in(const client::Outcome& outcome) { return outcome.count; }

Operation<std::uint64_t> request_of(Client& client, const auto& request) {
  return detail::single_request(
      client, client::Feature::detached_holds, [&] { return request; }, count_in);
}

// As with keys, a handle works only with the token that made it.
detail::Handle handle_in(Body& body, const Call& call) {
  detail::Handle handle = detail::parse_handle(body.required("handle"));
  handle.secret = bound_to(call.access.name, handle.secret);
  return handle;
}

std::int64_t milliseconds_left(Time from, Duration ttl) {
  return std::max(from + client::less_drift(ttl) - BootClock::now(), Duration{}) /
         std::chrono::milliseconds(1);
}

std::optional<Secret> repeatable_secret(const Call& call, const std::string& name) {
  std::string_view key = trim(call.exchange->request().header("Idempotency-Key"));
  if (key.size() >= 2 && key.front() == '"' && key.back() == '"') key = key.substr(1, key.size() - 2);
  if (key.data() == nullptr) return std::nullopt;
  if (key.size() < shortest_idempotency_key || key.size() > longest_idempotency_key) {
    refuse_if(
        fmt::format("whoever guesses an Idempotency-Key gets the hold, so it must have {} to {} characters, "
                    "and be random: use a new UUID for each acquire",
                    shortest_idempotency_key, longest_idempotency_key));
  }
  return hash_of({key, call.access.name, name});
}

}  // namespace

void require_right(const Call& call, broker::Role role, std::optional<std::string_view> name) {
  const broker::Access& access = call.access;
  if (access.role < role)
    throw Rejection{403, "not_permitted",
                    fmt::format("the token {} may only read: it needs the role user", quoted(access.name))};
  if (name && !access.reaches(*name)) {
    throw Rejection{403, "not_permitted",
                    fmt::format("the token {} may not use {}: the gateway's config gives it other prefixes",
                                quoted(access.name), quoted(*name))};
  }
}

void acquire(Calls& calls, const CallPointer& call) {
  Body body(call->exchange->body());
  client::ClaimSpec spec = spec_in(body);
  wire::Terms& terms = spec.terms;
  require_right(*call, broker::Role::user, terms.name);
  const std::optional<Secret> repeatable = repeatable_secret(*call, terms.name);
  const Secret secret = repeatable ? *repeatable : random_secret();
  terms.handle = bound_to(call->access.name, secret);
  if (repeatable) detail::job_terms_in(terms).repeatable = true;
  refuse_if(problem_with_terms(terms));
  // It may have been repeated already, and would displace that repeat.
  if (repeatable && call->exchange->look_for_hang_up()) return;
  calls.seat(*call, spec.tries_once() ? Seat::brief : Seat::wait);

  auto answer = [&calls, call, secret, name = terms.name, ttl = terms.ttl,
                 may_give_back = !repeatable](const client::Outcome& granted) {
    // Another gateway may have delivered a repeatable grant, so that stays until its TTL.
    const auto give_back = [&calls, may_give_back, handle = granted.handle] {
      if (!may_give_back) return;
      calls.engine().tell([&handle](client::Core& core) {
        core.group_for(client::Feature::detached_holds).give_back(handle);
      });
    };
    if (!call->exchange->is_waiting()) return give_back();
    call->if_undelivered = give_back;
    calls.answer(*call, json_response({{"name", name},
                                       {"token", granted.token},
                                       {"handle", detail::handle_text(granted.token, secret)},
                                       {"ttl_ms", milliseconds_left(granted.ttl_from, ttl)},
                                       {"slots", granted.slots}}));
  };
  calls.run(call, take(calls.client(), std::move(spec), call->hung_up.get_token()), std::move(answer));
}

void renew(Calls& calls, const CallPointer& call) {
  require_right(*call, broker::Role::user);
  Body body(call->exchange->body());
  const auto [token, secret] = handle_in(body, *call);
  const Duration ttl = detail::checked_ttl(body.span("ttl")).value_or(Duration{});
  body.require_all_taken();
  calls.seat(*call, Seat::brief);
  // Without a TTL it is the last one, which the broker reports.
  const auto answer = [&calls, call, ttl, asked_at = BootClock::now()](std::uint64_t last_ttl) {
    calls.answer(
        *call, json_response(
                   {{"ttl_ms", milliseconds_left(asked_at, ttl != Duration{} ? ttl : Duration(last_ttl))}}));
  };
  // A request that was held up on its way must not undo a later one.
  const wire::RenewDetached renewal{.handle = secret, .ttl = ttl, .token = token, .only_extends = true};
  calls.run(call, request_of(calls.client(), renewal), answer);
}

void release(Calls& calls, const CallPointer& call) {
  require_right(*call, broker::Role::user);
  Body body(call->exchange->body());
  const auto [token, secret] = handle_in(body, *call);
  body.require_all_taken();
  calls.seat(*call, Seat::brief);
  calls.run(call, request_of(calls.client(), wire::ReleaseDetached{.handle = secret, .token = token}),
            [&calls, call](std::uint64_t /*count*/) { calls.answer(*call, json_response(Json::object())); });
}

}  // namespace baton::gateway

#include "broker/gateway/gateway.h"

#include <fmt/core.h>
#include <poll.h>

#include "broker/gateway/holding.h"
#include "broker/gateway/looking.h"
#include "broker/gateway/openapi.h"
#include "broker/http/exposition.h"
#include "broker/server/log.h"
#include "common/base/text.h"
#include "common/system/clock.h"

namespace baton::gateway {
namespace {

constexpr std::size_t most_body_bytes = 32 << 10;

// Besides those who wait or watch, so that a release can always get in.
constexpr std::size_t further_connections = 2000;

// A low limit on open files lowers the others, each to its share in eighths.
std::size_t within_descriptors(std::size_t wanted, std::size_t eighths, const broker::Settings& settings) {
  return std::min(wanted, std::max<std::size_t>(settings.limits.direct_sessions * eighths / 8, 1));
}

ExchangeServer::Options server_options(const broker::Settings& settings) {
  const broker::GatewaySettings& own = settings.gateway;
  return {settings.listen.resolve().front(), own.certificate, own.private_key,
          std::min(own.most_waits + own.most_watches + further_connections, settings.limits.direct_sessions),
          most_body_bytes};
}

}  // namespace

Gateway::Gateway(const broker::Settings& settings, ClientOptions client)
    : door_(settings),
      calls_(std::move(client), within_descriptors(settings.gateway.most_waits, 6, settings),
             within_descriptors(settings.gateway.most_watches, 1, settings)),
      server_(server_options(settings), std::bind_front(&Gateway::handle, this)) {
  calls_.share_among(door_.token_count());
  const auto with_calls = [this](auto serve) {
    return [this, serve](const CallPointer& call) { serve(calls_, call); };
  };
  const auto answering = [this](auto make) {
    return [this, make](const CallPointer& call) { calls_.answer(*call, make()); };
  };
  routes_ = {{"POST", "/v1/acquire", true, with_calls(acquire)},
             {"POST", "/v1/renew", true, with_calls(renew)},
             {"POST", "/v1/release", true, with_calls(release)},
             {"GET", "/v1/check", true, with_calls(check)},
             {"GET", "/v1/locks", true, with_calls(list)},
             {"GET", "/v1/watch", true, with_calls(watch)},
             {"GET", "/v1/openapi.json", false, answering([] {
                return HttpResponse{200, openapi_text, "application/json"};
              })},
             {"GET", "/healthz", false, answering([] {
                return HttpResponse{200, "ok\n"};
              })},
             {"GET", "/readyz", false, answering([this] { return readiness(); })},
             {"GET", "/metrics", true, answering([this] { return metrics(); })}};
}

Gateway::~Gateway() {
  for (const CallPointer& call : calls_.under_way()) {
    if (call->seat == Seat::wait)
      calls_.answer(*call, problem_for(Rejection{503, "unavailable", "this gateway is stopping: ask again"}));
    call->hung_up.request_stop();
  }
  // The others are nearly done, and their answers are worth a moment.
  const Time give_up_at = BootClock::now() + std::chrono::seconds(1);
  while (!calls_.under_way().empty() && BootClock::now() < give_up_at) turn(-1, give_up_at);
  calls_.close();
}

// Returns whether `stop` is readable.
bool Gateway::turn(int stop, Time deadline) {
  std::array<pollfd, 3> polled{{{stop, POLLIN}, {calls_.fd(), POLLIN}, {server_.fd(), POLLIN}}};
  poll(polled.data(), polled.size(), poll_timeout(std::min(deadline, server_.deadline()), BootClock::now()));
  if (polled[2].revents != 0) server_.notice_hang_ups();
  if (polled[1].revents != 0) calls_.deliver();
  server_.run();
  return polled[0].revents != 0;
}

void Gateway::run_until(int stop) {
  do {
    keep_session(BootClock::now());
  } while (!turn(stop, connect_at_));
}

// A wrong address or key must show in the log and in /readyz, even if nobody asks for a lock.
void Gateway::keep_session(Time now) {
  if (now < connect_at_) return;
  connect_at_ = never;
  calls_.submit(detail::Operations::connect(calls_.client()), [this](const auto& ending) {
    connect_at_ = BootClock::now() + std::chrono::seconds(1);
    const Error* error = ending.error();
    const std::string outage = error != nullptr ? error->what() : "";
    if (std::exchange(outage_, outage) != outage && error != nullptr && error->code() != ErrorCode::closed)
      broker::log(broker::Severity::warning, outage);
  });
}

void Gateway::replace_tokens(broker::AllowedKeys tokens) {
  door_.replace(std::move(tokens));
  calls_.share_among(door_.token_count());
  for (const CallPointer& call : calls_.under_way()) {
    if (call->seat != Seat::wait && call->seat != Seat::watch) continue;
    try {
      if (!door_.access_of(call->exchange->request()).covers(call->access))
        throw Rejection{403, "not_permitted", "the token's rights have changed: ask again"};
    } catch (const Rejection& rejection) {
      calls_.answer(*call, problem_for(rejection));
      call->hung_up.request_stop();
    }
  }
}

void Gateway::handle(const std::shared_ptr<HttpExchange>& exchange) {
  const CallPointer call = calls_.begin(exchange);
  try {
    route(call);
  } catch (const Rejection& rejection) {
    calls_.answer(*call, problem_for(rejection));
  } catch (const Error& error) {
    calls_.answer(*call, problem_for(error));
  }
}

void Gateway::route(const CallPointer& call) {
  const HttpRequest request = call->exchange->request();
  const auto found =
      std::ranges::find_if(routes_, [&request](const Route& route) { return request.path == route.path; });
  if (found != routes_.end()) call->route = found->path;
  door_.refuse_browsers(request);
  if (found == routes_.end()) {
    std::string known;
    for (const Route& route : routes_)
      known += fmt::format("{}{} {}", known.empty() ? "" : ", ", route.method, route.path);
    throw Rejection{404, "invalid_argument", "there is no such route. These exist: " + known};
  }
  if (request.method != found->method && (request.method != "HEAD" || found->needs_token)) {
    HttpResponse refusal = problem_for(
        Rejection{405, "invalid_argument", fmt::format("{} takes {}", found->path, found->method)});
    refusal.headers.emplace_back("Allow", found->method.data());
    return calls_.answer(*call, std::move(refusal));
  }
  if (found->needs_token) call->access = door_.access_of(request);
  if (call->exchange->is_too_large())
    throw Rejection{413, "limit_exceeded", fmt::format("a body may have {} bytes", most_body_bytes)};
  found->serve(call);
}

bool Gateway::has_broker() {
  bool is_reachable = false;
  calls_.engine().tell([&](client::Core& core) {
    is_reachable = core.group_for(client::Feature::detached_holds).is_reachable();
  });
  return is_reachable && outage_.empty();
}

// It needs no token, so it leaves the cause to the log.
HttpResponse Gateway::readiness() {
  return has_broker() ? HttpResponse{200, "gateway\n"}
                      : HttpResponse{503, "it has no session with a broker\n"};
}

HttpResponse Gateway::metrics() {
  broker::http::Exposition out;
  out.gauge("gateway_ready", has_broker() ? 1 : 0, "1 if it has a session with a broker that answers.");
  out.gauge("gateway_connections", static_cast<double>(server_.connections()), "Open connections.");
  out.gauge("gateway_waiting", static_cast<double>(calls_.taken(Seat::wait)), "Acquires that are waiting.");
  out.gauge("gateway_watches", static_cast<double>(calls_.taken(Seat::watch)), "Open watches.");
  out.counter("gateway_hang_ups_total", static_cast<double>(calls_.hang_ups()),
              "Callers that left before their answer.");
  out.begin("gateway_answers_total", "counter", "Answers, by route and status.");
  for (const auto& [kind, count] : calls_.answers())
    out.sample(fmt::format(R"({{route="{}",status="{}"}})", kind.first, kind.second),
               static_cast<double>(count));
  return {200, std::move(out.text), broker::http::metrics_type};
}

}  // namespace baton::gateway

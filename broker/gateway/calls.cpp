#include "broker/gateway/calls.h"

#include <fmt/core.h>

namespace baton::gateway {

Calls::Calls(ClientOptions options, std::size_t most_waits, std::size_t most_watches)
    : client_(std::move(options)),
      seats_{{{most_waits, "waiting requests: try again, or raise --max-waiting"},
              {most_watches, "watches: try again, or raise --max-watches"},
              {8, "listings under way: try again"},
              {most_waits, "other requests under way: try again, or raise --max-waiting"}}} {}

CallPointer Calls::begin(const std::shared_ptr<HttpExchange>& exchange) {
  auto call = std::make_shared<Call>(Call{exchange});
  under_way_.insert(call);
  exchange->on_end = [this, call](bool was_delivered) { end(call, was_delivered); };
  return call;
}

void Calls::seat(Call& call, Seat seat) {
  Seats& seats = seats_.at(static_cast<std::size_t>(seat));
  std::size_t& own = seats.by_token[call.access.name];
  const std::size_t share = is_shared_ ? std::max<std::size_t>(seats.most * 9 / 10, 1) : seats.most;
  if (seats.taken >= seats.most || own >= share) {
    throw Rejection{
        429, "limit_exceeded",
        fmt::format("{} has its limit of {} {}", own >= share && is_shared_ ? "this token" : "the gateway",
                    own >= share ? share : seats.most, seats.what)};
  }
  ++seats.taken;
  ++own;
  call.seat = seat;
}

void Calls::end_part(Call& call) {
  if (--call.parts_under_way != 0 || !call.seat) return;
  Seats& seats = seats_.at(static_cast<std::size_t>(*call.seat));
  --seats.taken;
  --seats.by_token[call.access.name];
}

void Calls::end(const CallPointer& call, bool was_delivered) {
  end_part(*call);
  call->hung_up.request_stop();
  if (!was_delivered && call->seat != Seat::watch) ++hang_ups_;
  if (const auto undo = std::exchange(call->if_undelivered, nullptr); undo && !was_delivered) undo();
  under_way_.erase(call);
}

void Calls::finish_head(const Call& call, HttpResponse& response) {
  ++answers_[{call.route, response.status}];
  response.headers.insert(response.headers.end(), {{"Cache-Control", "no-store"},
                                                   {"X-Content-Type-Options", "nosniff"},
                                                   {"Cross-Origin-Resource-Policy", "same-origin"}});
}

void Calls::answer(Call& call, HttpResponse response) {
  if (!call.exchange->is_waiting()) return;
  finish_head(call, response);
  call.exchange->respond(std::move(response));
}

void Calls::begin_stream(Call& call, HttpResponse head) {
  finish_head(call, head);
  call.exchange->begin_stream(std::move(head));
}

void Calls::deliver() {
  while (const auto work = inbox_.take()) (*work)();
}

void Calls::close() {
  { const Client closed(std::move(client_)); }
  deliver();
}

}  // namespace baton::gateway

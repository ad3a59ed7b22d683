#include "broker/gateway/looking.h"

#include "broker/gateway/bodies.h"
#include "broker/gateway/holding.h"
#include "client/cli/json.h"
#include "client/src/arguments.h"

namespace baton::gateway {
namespace {

using detail::Operations;

// A proxy closes a connection that stays silent, and a dead caller shows only when something is sent.
constexpr Duration keep_alive_interval = std::chrono::seconds(15);

std::string name_in(const Call& call) {
  const std::string_view name = call.exchange->request().parameter("name");
  if (name.empty()) detail::refuse_if("the query needs a name, as in ?name=backup");
  require_right(call, broker::Role::reader, detail::checked_name(name));
  return std::string(name);
}

constexpr std::size_t most_unsent_bytes = 64 << 10;

// It reads every change at once, since the client would keep thousands for it. A caller that is too far
// behind skips to the latest.
class EventStream : public std::enable_shared_from_this<EventStream> {
 public:
  EventStream(Calls& calls, CallPointer call, std::string name, Watch watch)
      : calls_(calls), call_(std::move(call)), name_(std::move(name)), watch_(std::move(watch)) {}

  void read() {
    calls_.submit(Operations::next(watch_, {keep_alive_interval, call_->hung_up.get_token()}),
                  [self = shared_from_this()](auto& ending) { self->take(ending); });
  }

  void write() {
    if (!latest_ || call_->exchange->unsent_bytes() >= most_unsent_bytes) return;
    call_->exchange->write("data: " + cli::watch_json(name_, *latest_) + "\n");
    latest_.reset();
  }

 private:
  using Holders = std::optional<std::vector<HolderInfo>>;

  void take(detail::Result<Holders>& ending) {
    if (ending.error() != nullptr || call_->hung_up.stop_requested()) return call_->exchange->end_stream();
    if (Holders holders = ending.take()) {
      latest_ = std::move(holders);
      write();
    } else if (call_->exchange->unsent_bytes() == 0) {
      call_->exchange->write(":\n\n");
    }
    read();
  }

  Calls& calls_;
  CallPointer call_;
  std::string name_;
  Watch watch_;
  Holders latest_;
};

}  // namespace

void check(Calls& calls, const CallPointer& call) {
  const std::string name = name_in(*call);
  detail::NamedOptions query;
  query.add("token", call->exchange->request().parameter("token"));
  const std::uint64_t token = query.number<std::uint64_t>("token").value_or(0);
  calls.seat(*call, Seat::brief);
  calls.run(call, Operations::check(calls.client(), name, token), [&calls, call](bool held) {
    calls.answer(*call, json_response({{"held", held}}));
  });
}

void list(Calls& calls, const CallPointer& call) {
  calls.seat(*call, Seat::listing);
  calls.run(call, Operations::list(calls.client(), call->exchange->request().parameter("prefix")),
            [&calls, call](std::vector<LockInfo> locks) {
              if (!call->exchange->is_waiting()) return;
              const auto is_hidden = [&access = call->access](const std::string& name) {
                return !access.reaches(name);
              };
              std::erase_if(locks, [&](const LockInfo& lock) { return is_hidden(lock.name); });
              for (LockInfo& lock : locks) {
                for (WaiterInfo& waiter : lock.waiters) std::erase_if(waiter.cycle, is_hidden);
              }
              calls.answer(
                  *call, {200, cli::list_json(detail::sorted_by_name(std::move(locks))), "application/json"});
            });
}

void watch(Calls& calls, const CallPointer& call) {
  const std::string name = name_in(*call);
  calls.seat(*call, Seat::watch);
  calls.run(call, Operations::watch(calls.client(), name), [&calls, call, name](Watch changes) {
    if (!call->exchange->is_waiting()) return;
    const auto stream = std::make_shared<EventStream>(calls, call, name, std::move(changes));
    call->exchange->on_drained = [stream] { stream->write(); };
    calls.begin_stream(*call, {.type = "text/event-stream", .headers = {{"X-Accel-Buffering", "no"}}});
    stream->read();
  });
}

}  // namespace baton::gateway

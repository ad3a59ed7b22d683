#pragma once

#include <map>
#include <set>
#include <stop_token>

#include "broker/base/access.h"
#include "broker/gateway/problems.h"
#include "client/runtime/inbox.h"
#include "client/src/operations.h"
#include "common/http/exchange_server.h"

namespace baton::gateway {

// What a request takes up while it is under way. Each has a limit of its own, so that waiting requests
// never keep out the release that they wait for.
enum class Seat : std::uint8_t { wait, watch, listing, brief };

// A request that is under way.
struct Call {
  std::shared_ptr<HttpExchange> exchange;
  broker::Access access;
  const char* route = "other";
  std::optional<Seat> seat;  // It is kept until both the exchange and the operation have ended.
  int parts_under_way = 1;
  std::stop_source hung_up;
  std::function<void()> if_undelivered;
};
using CallPointer = std::shared_ptr<Call>;

// Runs the requests' operations on one client, keeps them within their limits, and counts them.
class Calls {
 public:
  Calls(ClientOptions options, std::size_t most_waits, std::size_t most_watches);
  Calls(const Calls&) = delete;
  Calls& operator=(const Calls&) = delete;
  ~Calls() { close(); }

  CallPointer begin(const std::shared_ptr<HttpExchange>& exchange);

  // Throws a Rejection past the limit. With several tokens, one may take only nine tenths.
  void share_among(std::size_t tokens) { is_shared_ = tokens > 1; }
  void seat(Call& call, Seat seat);

  // `then` is given the value on the loop's thread, even if the caller has gone. An error is the answer.
  template <class Value>
  void run(const CallPointer& call, detail::Operation<Value> operation, auto then) {
    ++call->parts_under_way;
    submit(std::move(operation), [this, call, then = std::move(then)](detail::Result<Value>& ending) mutable {
      end_part(*call);
      ending.error() != nullptr ? answer(*call, problem_for(*ending.error())) : then(ending.take());
    });
  }

  template <class Value>
  void submit(detail::Operation<Value> operation, auto then) {
    inbox_.submit(std::move(operation),
                  [then = std::move(then)](detail::Result<Value> ending) mutable -> std::function<void()> {
                    return [then = std::move(then), ending = std::make_shared<detail::Result<Value>>(
                                                        std::move(ending))]() mutable { then(*ending); };
                  });
  }

  void answer(Call& call, HttpResponse response);
  void begin_stream(Call& call, HttpResponse head);

  // Call deliver() when the descriptor is readable.
  [[nodiscard]] int fd() const { return inbox_.fd(); }
  void deliver();

  // Ends every operation.
  void close();

  Client& client() { return client_; }
  detail::Engine& engine() { return *engine_; }
  [[nodiscard]] const std::set<CallPointer>& under_way() const { return under_way_; }
  [[nodiscard]] std::size_t taken(Seat seat) const { return seats_.at(static_cast<std::size_t>(seat)).taken; }
  [[nodiscard]] const auto& answers() const { return answers_; }
  [[nodiscard]] std::uint64_t hang_ups() const { return hang_ups_; }

 private:
  struct Seats {
    std::size_t most;
    const char* what;
    std::size_t taken = 0;
    std::map<std::string, std::size_t> by_token = {};
  };

  void end(const CallPointer& call, bool was_delivered);
  void end_part(Call& call);
  void finish_head(const Call& call, HttpResponse& response);

  Client client_;
  std::shared_ptr<detail::Engine> engine_ = detail::Operations::engine_of(client_);
  detail::Inbox<std::function<void()>> inbox_{engine_};
  std::array<Seats, 4> seats_;
  std::set<CallPointer> under_way_;
  std::map<std::pair<std::string_view, unsigned>, std::uint64_t> answers_;  // By route and status.
  std::uint64_t hang_ups_ = 0;
  bool is_shared_ = false;
};

}  // namespace baton::gateway

#include "broker/server/server.h"

#include <fmt/core.h>
#include <sched.h>

#include "broker/replica/replica.h"
#include "broker/server/client_port.h"
#include "broker/server/log.h"
#include "broker/store/store_writer.h"
#include "common/codec.h"
#include "common/text.h"

namespace baton::broker {
namespace {

using namespace std::chrono_literals;

// Most of a round trip is threads waking up, so after a request the loop stays awake for the next.
constexpr Duration spin_time = 100us;

// How often a loop that never sleeps looks at everything but the clients' socket.
constexpr Duration chore_interval = 500us;

std::uint64_t wall_clock() { return std::chrono::system_clock::now().time_since_epoch() / 1us; }

// The shell around Replica: it owns the sockets, the store and the clock.
class Server {
 public:
  Server(const Settings& settings, int stop_signals)
      : store_(settings.data),
        clients_(context_, settings.listen, settings.insecure),
        replica_(settings.limits, store_.load(), wall_clock(), BootClock::now()),
        writer_(store_, store_news_),
        poll_items_(clients_.poll_items()) {
    poll_items_.push_back({nullptr, store_news_.fd(), ZMQ_POLLIN, 0});
    poll_items_.push_back({nullptr, stop_signals, ZMQ_POLLIN, 0});
    log(Severity::info, fmt::format("batond {} listening on {}, with data in {}", BATON_VERSION,
                                    escaped(settings.listen.text()), escaped(settings.data.string())));
  }

  void run() {
    Time spin_until;
    Time chores_at;
    while (poll_items_.back().revents == 0) {
      clients_.receive(batch_);
      // Read after the frames: a lease that counted from before its heartbeat could end early.
      const Time now = BootClock::now();
      if (batch_.empty() && now < spin_until) {
        sched_yield();
        continue;
      }
      const bool busy = !batch_.empty();
      const bool chores_due = !busy || now >= chores_at;
      step(now, chores_due);
      if (busy) spin_until = BootClock::now() + spin_time;
      if (!chores_due) continue;
      chores_at = now + chore_interval;
      const int timeout = busy ? 0 : poll_timeout(std::min(replica_.deadline(), clients_.deadline()), now);
      despite_signals([&] { return zmq::poll(poll_items_, std::chrono::milliseconds(timeout)); });
    }
    log(Severity::info, "stopping");
  }

 private:
  void step(Time now, bool with_chores) {
    replica_.advance(now);
    for (const ClientPort::Incoming& incoming : batch_) handle(incoming, now);
    batch_.clear();
    if (with_chores) {
      if (std::exchange(poll_items_.end()[-2].revents, 0) != 0) {
        store_news_.clear();
        auto [ticket, failure] = writer_.progress();
        replica_.store_progressed(ticket, std::move(failure));
      }
      clients_.look_for_disconnects(now);
    }
    do {
      replica_.flush();
      carry_out(replica_.output());
    } while (report_disconnects());
  }

  void handle(const ClientPort::Incoming& incoming, Time now) {
    try {
      if (incoming.has_extra_parts) {
        throw DecodeError(wire::Code::malformed,
                          "a message must be one frame: use a DEALER, with no delimiter");
      }
      if (incoming.body.size() > limits::frame_bytes) {
        throw DecodeError(wire::Code::limit,
                          fmt::format("a message of {} bytes is too large: the limit is {}",
                                      incoming.body.size(), limits::frame_bytes));
      }
      wire::ClientFrame frame = decode_client_frame(incoming.body.to_string_view());
      replica_.receive(incoming.route, frame);
    } catch (const DecodeError& error) {
      replica_.output().send(incoming.route, wire::Refused{error.code(), error.what()});
      if (now < next_complaint_) return;
      next_complaint_ = now + 1s;
      log(Severity::warning, fmt::format("refused a client's message: {}", error.what()));
    }
  }

  void carry_out(Output& output) {
    for (const auto& [route, frame] : output.frames) clients_.send(route, encode(frame));
    output.frames.clear();
    if (std::exchange(output.greet_all, false)) clients_.greet_all();
    for (const auto& [severity, line] : output.log) log(severity, line);
    output.log.clear();
    if (auto batch = replica_.take_batch()) writer_.submit(std::move(*batch));
  }

  bool report_disconnects() {
    const std::vector<Route> routes = clients_.take_disconnected();
    for (const Route& route : routes) replica_.disconnected(route);
    return !routes.empty();
  }

  LedgerStore store_;
  zmq::context_t context_;
  ClientPort clients_;
  Replica replica_;
  Doorbell store_news_;
  StoreWriter writer_;
  std::vector<zmq::pollitem_t> poll_items_;  // The clients', then the store's news, then the stop signals.
  std::vector<ClientPort::Incoming> batch_;
  Time next_complaint_;
};

}  // namespace

void serve(const Settings& settings, int stop_signals) { Server(settings, stop_signals).run(); }

}  // namespace baton::broker

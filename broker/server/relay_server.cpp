#include <fmt/core.h>

#include "broker/relay/relay.h"
#include "broker/server/client_port.h"
#include "broker/server/http_start.h"
#include "broker/server/log.h"
#include "broker/server/reload.h"
#include "broker/server/server.h"
#include "broker/server/signals.h"
#include "client/runtime/links.h"
#include "common/base/text.h"
#include "common/system/clock.h"
#include "common/system/random.h"
#include "common/wire/codec.h"

namespace baton::broker {
namespace {

using namespace std::chrono_literals;

relay::Config relay_config(const RelaySettings& settings) {
  relay::Config config{{.session_timeout = relay::search_pace, .make_secret = random_secret, .logs = true},
                       settings.most_clients,
                       settings.allows_admin};
  for (const Address& broker : settings.brokers) config.upstream.brokers.push_back(broker.text());
  return config;
}

detail::ConnectionOptions connection_options(const RelaySettings& settings) {
  // Many leases depend on each relay, so it comes back sooner than a client would.
  detail::ConnectionOptions options{.longest_pause = 100ms};
  if (settings.key) options.credentials = {*settings.key, settings.broker_keys};
  return options;
}

// The shell around Relay: it owns the sockets and the clock.
class RelayServer {
 public:
  RelayServer(const Settings& settings, int stop_signals)
      : settings_(settings),
        clients_(context_, settings),
        relay_(relay_config(settings.relay), BootClock::now()),
        members_(settings.relay.brokers, connection_options(settings.relay), news_),
        http_(start_relay_http(settings, *news_)),
        stop_signals_(stop_signals) {
    log(Severity::info,
        fmt::format("batond {} listening on {} as a relay", BATON_VERSION, escaped(settings.listen.text())));
  }

  // It reports no client as closed when it stops, since all may be back through its successor.
  void run() {
    while (wait()) step();
    log(Severity::info, "stopping");
  }

 private:
  enum Item : std::uint8_t { signals, news, members };

  // Returns false once it is told to stop.
  bool wait() {
    poll_items_.assign({{nullptr, stop_signals_, ZMQ_POLLIN, 0},
                        {nullptr, news_->fd(), ZMQ_POLLIN, 0},
                        {nullptr, members_.fd(), ZMQ_POLLIN, 0}});
    clients_.add_poll_items(poll_items_);
    const Time deadline =
        std::min({relay_.deadline(), clients_.deadline(), clients_.guard().deadline(), complain_at_});
    const std::chrono::milliseconds timeout(poll_timeout(deadline, BootClock::now()));
    despite_signals([&] { return zmq::poll(poll_items_, timeout); });
    if (poll_items_[signals].revents == 0) return true;
    if (!next_signal_is_reload(stop_signals_)) return false;
    Keyring no_keys(settings_);
    reload_config(settings_, no_keys);
    return true;
  }

  void step() {
    const bool has_news = poll_items_[news].revents != 0;
    if (has_news) {
      news_->clear();
      members_.finish_lookups(relay_.upstream());
    }
    if (poll_items_[members].revents != 0) members_.receive(members_.wait(0), relay_.upstream());
    clients_.receive(frames_, SIZE_MAX);
    const Time now = BootClock::now();
    relay_.advance(now);
    for (const ClientPort::Incoming& incoming : frames_) handle(incoming);
    frames_.clear();
    clients_.look_for_disconnects(now);
    clients_.guard().look(now);
    do {
      relay_.flush();
      carry_out();
    } while (report_disconnects());
    complain_if_unready(now);
    if (has_news && http_) {
      http_->publish({now, relay_.why_unready(), relay_.upstream().report().epoch.number,
                      relay_.clients().size(), settings_.relay.most_clients, relay_.counts()});
    }
  }

  void handle(const ClientPort::Incoming& incoming) {
    if (!incoming.has_extra_parts) return relay_.receive(incoming.connection, incoming.body.to_string_view());
    clients_.send(incoming.connection,
                  encode(wire::Refused{wire::Code::malformed, ClientPort::one_part_rule}));
  }

  void carry_out() {
    members_.send(relay_.upstream());
    relay::Output& output = relay_.output();
    for (auto& [connection, bytes] : output.frames) clients_.send(connection, std::move(bytes));
    output.frames.clear();
    if (std::exchange(output.greet_all, false)) clients_.greet_all();
    for (const auto& [level, text] : std::exchange(relay_.upstream().output().log, {}))
      log(level == LogLevel::warning ? Severity::warning : Severity::info, text);
  }

  bool report_disconnects() {
    const std::vector<ConnectionId> closed = clients_.take_disconnected();
    for (const ConnectionId& connection : closed) relay_.disconnected(connection);
    return !closed.empty();
  }

  // A wrong address or key must show in the log even if no client ever asks.
  void complain_if_unready(Time now) {
    const std::optional<std::string> problem = relay_.why_unready();
    if (!problem) {
      complain_at_ = never;
    } else if (complain_at_ == never) {
      complain_at_ = now + 1s;
    } else if (complain_at_ <= now) {
      complain_at_ = now + 1min;
      log(Severity::warning, *problem);
    }
  }

  const Settings& settings_;
  zmq::context_t context_;
  ClientPort clients_;
  std::shared_ptr<Doorbell> news_ = std::make_shared<Doorbell>();  // From a name lookup or the HTTP thread.
  relay::Relay relay_;
  detail::Links members_;
  std::unique_ptr<http::RelayService> http_;
  int stop_signals_;
  std::vector<zmq::pollitem_t> poll_items_;
  std::vector<ClientPort::Incoming> frames_;
  Time complain_at_ = never;
};

}  // namespace

void serve_as_relay(const Settings& settings, int stop_signals) { RelayServer(settings, stop_signals).run(); }

}  // namespace baton::broker

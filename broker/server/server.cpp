#include "broker/server/server.h"

#include <fmt/core.h>

#include "broker/arbiter/arbiter_thread.h"
#include "broker/config/consistency.h"
#include "broker/server/client_traffic.h"
#include "broker/server/history_desk.h"
#include "broker/server/http_start.h"
#include "broker/server/log.h"
#include "broker/server/peer_links.h"
#include "broker/server/reload.h"
#include "broker/server/signals.h"
#include "broker/store/store_writer.h"
#include "common/base/text.h"
#include "common/system/clock.h"
#include "common/system/random.h"
#include "common/system/spinner.h"
#include "common/wire/codec.h"

namespace baton::broker {
namespace {

using namespace std::chrono_literals;

// Most of a round trip is threads waking up, so after a request the loop stays awake for the next.
// That must outlast a round trip to the standby, or a Python client's work between two requests.
constexpr Duration spin_time = 300us;

// With this many frames to a turn, they share one wake-up, and their senders have more use for the core.
constexpr double crowd = 7;

// How often a loop that never sleeps looks at everything but requests and acknowledgements.
constexpr Duration chore_interval = 500us;

GroupConfig group_config(const Settings& settings) {
  GroupConfig config{{}, settings.arbiter.name(), settings.sync, settings.limits, random_id()};
  for (const Address& peer : settings.peers) config.peers.push_back(peer.text());
  config.wall_clock = [] { return std::chrono::system_clock::now().time_since_epoch() / 1us; };
  config.name_arbiter = [&settings](const std::string& text) {
    const ArbiterSettings arbiter = settings.arbiter.for_another(text);
    if (Problem clash = clash_with_members(arbiter, settings)) throw std::invalid_argument(*clash);
    return arbiter.name();
  };
  config.http = settings.http ? settings.http->text() : "off";
  return config;
}

// A barrier alone only confirms heartbeats, for which nobody is in a hurry.
bool holds_up_a_client(const peer::Frame& frame) {
  const auto* changes = std::get_if<peer::Changes>(&frame.message);
  return changes != nullptr && !changes->items.empty() &&
         static_cast<double>(changes->items.size()) < crowd &&
         !std::holds_alternative<Barrier>(changes->items.front());
}

// The shell around Replica: it owns the sockets, the store, the arbiter and the clock.
class Server {
 public:
  Server(const Settings& settings, int stop_signals)
      : settings_(settings),
        store_(settings.data, settings.listen.text()),
        clients_(context_, settings),
        replica_(group_config(settings), store_.load(), BootClock::now(), store_.load_membership()),
        writer_(store_, news_),
        stop_signals_(stop_signals) {
    if (!settings.peers.empty()) {
      peers_.emplace(settings, keyring_);
      check_etcd_files(settings.arbiter);
      for (auto* thread : {&arbiter_, &candidate_})
        thread->emplace(
            settings.arbiter, [this] { return keyring_.credentials(); }, news_);
    }
    replica_.set_keys_digest(keyring_.digest());
    http_ = start_http(settings, news_, history_.thread());
    log(Severity::info, fmt::format("batond {} listening on {}, with data in {}", BATON_VERSION,
                                    escaped(settings.listen.text()), escaped(settings.data.string())));
  }

  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() { history_.close(); }  // It must not answer a dashboard that is gone.

  void run() {
    Time spin_until;
    Time chores_at;
    for (bool chores_due = true;;) {
      clients_.receive(requests_, traffic_.appetite());
      if (peers_) peers_->receive_direct(from_peers_);
      if (peers_ && (chores_due || replica_.primary() == nullptr)) peers_->receive_published(from_peers_);
      // Read after the frames: a lease that counted from before its heartbeat could end early.
      Time now = BootClock::now();
      const bool is_crowd = !requests_.empty() && is_crowded();
      if (chores_due || !requests_.empty() || !from_peers_.empty() || traffic_.has_backlog()) {
        step(now, std::exchange(chores_due, false));
        if (replica_.can_stop()) return;
        if (traffic_.take_news_of_work() || std::exchange(is_awaited_, false))
          spin_until = is_crowd ? now : BootClock::now() + spin_time;
      } else if (now < spin_until && !spinner_.yield(now)) {
        spin_until = now;
      }
      if (now < spin_until && now < chores_at) continue;
      wait(now < spin_until || traffic_.has_backlog() ? now : deadline());
      chores_at = now + chore_interval;
      chores_due = true;
    }
  }

 private:
  [[nodiscard]] Time deadline() {
    return std::min({replica_.deadline(), history_.deadline(), clients_.deadline(),
                     clients_.guard().deadline(), peers_ ? peers_->deadline() : never,
                     http_ ? http_->views().deadline() : never});
  }

  bool is_crowded() {
    frames_per_turn_ += (static_cast<double>(requests_.size()) - frames_per_turn_) / 16;
    return frames_per_turn_ >= crowd;
  }

  void wait(Time deadline) {
    poll_items_.assign({{nullptr, news_.fd(), ZMQ_POLLIN, 0}, {nullptr, stop_signals_, ZMQ_POLLIN, 0}});
    clients_.add_poll_items(poll_items_);
    if (peers_) peers_->add_poll_items(poll_items_);
    const std::chrono::milliseconds timeout(poll_timeout(deadline, BootClock::now()));
    despite_signals([&] { return zmq::poll(poll_items_, timeout); });
    has_news_ = poll_items_[0].revents != 0;
    if (poll_items_[1].revents == 0) return;
    if (next_signal_is_reload(stop_signals_)) {
      must_reload_ = true;
    } else if (!std::exchange(stopping_, true)) {
      log(Severity::info, "stopping");
    }
  }

  void reload() {
    const Keyring::Losses losses = reload_config(settings_, keyring_);
    for (const std::string& name : losses.names) replica_.withdraw_key(name);
    replica_.set_keys_digest(keyring_.digest());
    // libzmq cannot hang up on one subscriber, and the mirror carries secrets.
    if (losses.has_broker && peers_) peers_.emplace(settings_, keyring_);
  }

  void step(Time now, bool with_chores) {
    if (http_) http_->views().begin_turn(replica_, now);
    replica_.advance(now);
    for (const PeerLinks::Incoming& incoming : from_peers_) handle(incoming);
    traffic_.take(requests_, now);
    from_peers_.clear();
    requests_.clear();
    if (with_chores) do_chores(now);
    do {
      replica_.flush();
      carry_out(replica_.output());
    } while (traffic_.report_disconnects());
    history_.hand_over(now);
    if (http_ && with_chores) http_->views().answer(replica_, now);
  }

  void do_chores(Time now) {
    if (std::exchange(has_news_, false)) {
      news_.clear();
      history_.collect();
      auto [ticket, failure, has_written_membership] = writer_.progress();
      replica_.store_progressed(ticket, std::move(failure));
      if (has_written_membership) replica_.membership_written();
      if (const auto reply = candidate_ ? candidate_->take_reply() : std::nullopt)
        replica_.receive_from_candidate(*reply);
      if (const auto reply = arbiter_ ? arbiter_->take_reply() : std::nullopt) replica_.receive(*reply);
    }
    if (std::exchange(must_reload_, false)) reload();
    clients_.look_for_disconnects(now);
    clients_.guard().look(now);
    if (peers_) peers_->report_connections(replica_);
    if (peers_) peers_->look_for_endless_messages(now);
    if (stopping_) replica_.prepare_to_stop();
  }

  void handle(const PeerLinks::Incoming& incoming) {
    try {
      peer::Frame frame = peer::decode(incoming.body.to_string_view());
      is_awaited_ = is_awaited_ || (settings_.sync && holds_up_a_client(frame));
      replica_.receive(incoming.via, frame);
    } catch (const DecodeError& error) {
      if (incoming.via) replica_.garbled(*incoming.via, error.what());
    }
  }

  void carry_out(ReplicaOutput& output) {
    traffic_.send_replies();
    if (peers_) peers_->send(output);
    if (std::exchange(output.greet_all, false)) clients_.greet_all();
    for (const auto& [severity, line, cause] : output.log) log(severity, line, cause);
    output.log.clear();
    if (auto membership = replica_.take_membership()) writer_.submit(std::move(*membership));
    if (auto batch = replica_.take_batch()) writer_.submit(std::move(*batch));
    if (output.to_arbiter) arbiter_->submit(*std::exchange(output.to_arbiter, std::nullopt));
    if (output.to_candidate) candidate_->submit(*std::exchange(output.to_candidate, std::nullopt));
  }

  const Settings& settings_;
  LedgerStore store_;
  Keyring keyring_{settings_};
  zmq::context_t context_;
  Authenticator authenticator_{context_, keyring_, Keyring::Door::clients};
  ClientPort clients_;
  std::optional<PeerLinks> peers_;
  Replica replica_;
  Doorbell news_;  // From the store, the history, the arbiter or the HTTP thread.
  StoreWriter writer_;
  HistoryDesk history_{settings_, replica_, news_};
  std::optional<ArbiterThread> arbiter_;
  std::optional<ArbiterThread> candidate_;  // For an arbiter that the group is about to use.
  std::unique_ptr<http::Service> http_;
  int stop_signals_;
  Spinner spinner_;
  ClientTraffic traffic_{clients_, keyring_, replica_, settings_.limits};

  std::vector<zmq::pollitem_t> poll_items_;
  std::vector<ClientPort::Incoming> requests_;
  std::vector<PeerLinks::Incoming> from_peers_;
  double frames_per_turn_ = 0;
  bool is_awaited_ = false;  // As a standby.
  bool has_news_ = false;
  bool must_reload_ = false;
  bool stopping_ = false;
};

}  // namespace

void serve(const Settings& settings, int stop_signals) { Server(settings, stop_signals).run(); }

}  // namespace baton::broker

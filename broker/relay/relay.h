#pragma once

#include "broker/relay/counts.h"
#include "broker/relay/local_clients.h"
#include "broker/relay/upstream.h"
#include "common/wire/parcel_queue.h"

namespace baton::relay {

// A relay has no session. It looks for a primary as a client with this session timeout would.
inline constexpr Duration search_pace = std::chrono::seconds(2);

struct Config {
  client::Config upstream;
  std::size_t most_clients = 0;
  bool allows_admin = false;
};

// What the relay wants said to its clients. The shell empties it.
struct Output {
  std::vector<std::pair<ConnectionId, std::string>> frames;
  bool greet_all = false;  // Tell every client to look again for the primary.
};

// The whole relay, less its sockets and clock. It passes frames on unchanged and answers only searches for
// the primary, so a lease still runs from client to broker, and losing a relay is like losing some frames. In
// each turn the shell calls advance(), reports events here and to upstream(), calls flush(), and carries out
// the output of both.
class Relay {
 public:
  Relay(const Config& config, Time now);

  void advance(Time now);
  void receive(const ConnectionId& from, std::string_view bytes);
  void disconnected(const ConnectionId& connection);
  void flush();
  [[nodiscard]] Time deadline() const;

  Upstream& upstream() { return upstream_; }
  Output& output() { return output_; }

  [[nodiscard]] std::optional<std::string> why_unready() const;
  [[nodiscard]] const LocalClients& clients() const { return clients_; }
  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  [[nodiscard]] bool has_primary() const { return upstream_.is_answering() && !upstream_.outage(); }
  void answer(const ConnectionId& from, const wire::Status& status);
  void note_vain_search(LocalClient& client, const wire::Status& status);
  [[nodiscard]] std::optional<broker::Refusal> refusal_of(const wire::ClientFrame& frame,
                                                          const LocalClient* client) const;
  void pass_on(LocalClient& client, const wire::ClientFrame& frame, std::string_view bytes);
  void queue(std::uint64_t client, std::string frame, Duration delay = {});
  void refuse(const ConnectionId& to, broker::Refusal refusal, wire::Id call = 0);

  bool allows_admin_;
  std::size_t most_clients_;
  Time now_;
  Upstream upstream_;
  LocalClients clients_{most_clients_};
  ParcelQueue queue_;
  Time send_at_ = never;
  Time wanted_until_;  // A client is waiting for a primary to give it a session.
  bool had_primary_ = false;
  bool owes_greeting_ = false;  // A search went without a primary for its answer.
  Output output_;
  Counts counts_;
};

}  // namespace baton::relay

#pragma once

#include "broker/replica/replica.h"
#include "broker/server/client_port.h"
#include "broker/server/keyring.h"
#include "broker/server/query_shares.h"
#include "broker/sessions/relayed.h"
#include "broker/sessions/triage.h"

namespace baton::broker {

// Carries frames between the clients' port and the core. It decodes them, opens relays' bundles, and gives
// each client its share of a turn.
class ClientTraffic {
 public:
  ClientTraffic(ClientPort& port, const Keyring& keyring, Replica& replica, const Limits& limits)
      : port_(port), keyring_(keyring), replica_(replica), limits_(limits) {}

  [[nodiscard]] std::size_t appetite() const { return triage_.appetite(); }
  [[nodiscard]] bool has_backlog() const { return triage_.has_work(); }

  // Call it once in each turn.
  void take(std::vector<ClientPort::Incoming>& batch, Time now);
  void send_replies();

  // Returns whether there were any, since the core may then have more to say.
  bool report_disconnects();

  // Whether a request has come since the last call. Nothing follows a mere heartbeat, so that is no reason
  // to spin.
  bool take_news_of_work() { return std::exchange(has_had_work_, false); }

 private:
  void take(const Route& route, std::string_view bytes, const Access& access, Time now);
  void take_bundle(const ConnectionId& relay, const wire::Bundle& bundle, const Access& access, Time now);
  void refuse(const Route& route, const DecodeError& error, Time now);
  void pass_on(const Route& route, wire::ClientFrame& frame, const Access& access);

  ClientPort& port_;
  const Keyring& keyring_;
  Replica& replica_;
  const Limits& limits_;
  Triage triage_;
  QueryShares query_shares_;
  Bundler bundler_;
  bool has_had_work_ = false;
  Time next_complaint_;
};

}  // namespace baton::broker

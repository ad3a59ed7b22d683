// What the help says of each program that batond can be.
#pragma once

#include <array>

#include "broker/config/settings.h"

namespace baton::broker {

struct About {
  const char* noun;
  const char* command;
  const char* summary;
  const char* footer;
};

inline constexpr const char* broker_examples = R"(Examples:
  $ batond
  $ batond --listen 10.0.0.1:7411 --insecure --data /var/lib/baton
  $ batond --listen ipc:///run/baton.sock --max-session-timeout 5m
  $ batond --config /etc/baton/batond.toml --check-config

  A failover pair and its witness. A member also uses the two ports after its own:
    $ batond witness --listen 127.0.0.1:7400 --data w
    $ batond --listen 127.0.0.1:7411 --data a --peer 127.0.0.1:7421 --arbiter witness://127.0.0.1:7400
    $ batond --listen 127.0.0.1:7421 --data b --peer 127.0.0.1:7411 --arbiter witness://127.0.0.1:7400

A flag beats its variable, which beats the config file, where --log-level is log_level.
A duration is 250ms, 5s, 2m, 1h, or seconds such as 1.5. On SIGTERM a primary hands over to its standby.
Holders keep their locks if some broker is primary again within their leases.)";

inline constexpr const char* witness_examples = R"(Examples:
  $ batond witness --listen 127.0.0.1:7400 --data w
  $ batond witness --config /etc/baton/witness.toml

A flag beats its variable, which beats the config file, where --log-level is log_level.
Run it on a third machine, and give it to each member as --arbiter witness://HOST:PORT.)";

inline constexpr const char* relay_examples = R"(Examples:
  Serve this host's clients at their default address, for a pair that has keys:
    $ baton relay --broker 10.0.0.1,10.0.0.2 --key host.key --broker-key a.pub,b.pub
    $ baton run backup -- ./backup
  Serve only the users who can open a socket file:
    $ baton relay --broker 10.0.0.1,10.0.0.2 --listen ipc:///run/baton/relay.sock

A flag beats its variable, which beats the config file, where --broker-key is broker_key.
Every client acts with the relay's key. A restart of the relay costs no lock if it is back within the leases.)";

inline constexpr const char* gateway_examples = R"(Examples:
  Serve this host, and take a lock for a minute:
    $ baton gateway --broker 10.0.0.1,10.0.0.2
    $ curl -d '{"name": "backup", "ttl": "1m"}' http://127.0.0.1:7415/v1/acquire
  Serve other hosts, with the [[tokens]] of a config file:
    $ baton gateway --listen 10.0.0.5 --tls-cert cert.pem --tls-key key.pem --config gateway.toml

A flag beats its variable, which beats the config file, where --tls-cert is tls_cert.
It describes its routes at /v1/openapi.json. It keeps no state, so a restart costs no lock.)";

inline const About& about(Program program) {
  static constexpr std::array<About, 4> programs{{
      {"broker", "batond",
       "Baton's broker: keeps named locks and their queues. See also: batond witness --help",
       broker_examples},
      {"witness", "batond witness", "Baton's witness: settles which broker of a group is primary.",
       witness_examples},
      {"relay", "baton relay", "Carry the sessions of a host's clients over one connection to each broker.",
       relay_examples},
      {"gateway", "baton gateway", "Serve locks over HTTP, for whatever has curl.", gateway_examples},
  }};
  return programs.at(static_cast<std::size_t>(program));
}

}  // namespace baton::broker

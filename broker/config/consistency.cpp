#include "broker/config/consistency.h"

#include <fmt/core.h>

#include "broker/config/mistakes.h"
#include "common/base/limits.h"
#include "common/base/text.h"

namespace baton::broker {
namespace {

// Blames the setting `name`. The messages speak of flags, so a flag needs no further mention.
void require_of(const Places& places, const std::string& name, bool condition, const std::string& otherwise) {
  const auto place = places.find(name);
  const bool is_plain = place == places.end() || place->second.starts_with("--");
  require(condition, is_plain ? otherwise : place->second + ": " + otherwise);
}

std::filesystem::path default_data_folder(const char* leaf) {
  const auto variable = [](const char* name) {
    const char* value = secure_getenv(name);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  if (const auto state = variable("XDG_STATE_HOME"); !state.empty()) return state / leaf;
  if (const auto home = variable("HOME"); !home.empty()) return home / ".local/state" / leaf;
  throw std::invalid_argument("neither XDG_STATE_HOME nor HOME is set: name a folder with --data");
}

void check_addresses_are_apart(const Settings& settings, const Places& places) {
  const Address& own = settings.listen;
  for (const Address& peer : settings.peers) {
    require_of(places, "peer", std::max(peer.port, own.port) <= 65533,
               "a member also uses the next two ports: choose one below 65534");
    require_of(
        places, "peer", own.is_ipc() || peer.host != own.host || std::abs(peer.port - own.port) > 2,
        fmt::format("{} and {} are too close, since a member also uses the next two ports: choose ports "
                    "further apart",
                    escaped(own.text()), escaped(peer.text())));
  }
  const Problem clash = clash_with_members(settings.arbiter, settings);
  require_of(places, "arbiter", !clash, clash.value_or(""));
}

void settle_group(Settings& settings, const Places& places) {
  const bool in_group = places.contains("peer");
  require_of(places, "peer", !in_group || places.contains("arbiter"),
             "two machines cannot tell a crash from a partition, so --peer needs an --arbiter:" +
                 std::string(arbiter_choices));
  require_of(places, "arbiter", in_group || !places.contains("arbiter"),
             "--arbiter needs --peer, which names the group's other members");
  std::erase(settings.peers, settings.listen);
  require_of(places, "peer", !in_group || !settings.peers.empty(),
             "--peer names only this broker: name the others");
  require_of(places, "arbiter",
             settings.arbiter.kind != peer::Arbitration::none || settings.peers.size() <= 1,
             "--arbiter none is for exactly two brokers: name one peer, or use a witness or etcd");
  check_addresses_are_apart(settings, places);
}

void settle_etcd(ArbiterSettings& arbiter, const Places& places) {
  for (const char* name : {"etcd_ca", "etcd_cert", "etcd_key", "etcd_user", "etcd_password_file"}) {
    if (!places.contains(name)) continue;
    // A group with another arbiter needs them before it can move to etcd.
    require_of(places, name, places.contains("arbiter"),
               "the --etcd options are for a group's member: add --peer and --arbiter etcd://...");
  }
  arbiter.tls = arbiter.tls || !arbiter.ca.empty() || !arbiter.certificate.empty();
  require_of(places, arbiter.user.empty() ? "etcd_password_file" : "etcd_user",
             arbiter.user.empty() == arbiter.password_file.empty(),
             "give both --etcd-user and --etcd-password-file, or neither");
  require_of(places, arbiter.key.empty() ? "etcd_cert" : "etcd_key",
             arbiter.certificate.empty() == arbiter.key.empty(),
             "give both --etcd-cert and --etcd-key, or neither");
}

void settle_relay(RelaySettings& relay, const Address& own, const Places& places) {
  if (relay.brokers.empty()) relay.brokers = {Address::parse("127.0.0.1")};
  require_of(places, "broker", std::ranges::count(relay.brokers, own) == 0,
             fmt::format("a relay at {} cannot be its own broker: name the group's members with --broker, or "
                         "give the relay another --listen",
                         escaped(own.text())));
  require_of(places, relay.key ? "key" : "broker_key", relay.key.has_value() != relay.broker_keys.empty(),
             "give both the relay's --key and the brokers' public keys in --broker-key, or neither");
}

bool is_on_loopback(const Address& address, const Places& places, const std::string& name) {
  try {
    const std::vector<Address> found = address.resolve();
    return std::all_of(found.begin(), found.end(), [](const Address& one) { return one.is_loopback(); });
  } catch (const std::runtime_error& error) {
    throw std::invalid_argument(places.at(name) + ": " + error.what());
  }
}

void settle_gateway(const Settings& settings, const Places& places) {
  const GatewaySettings& own = settings.gateway;
  require_of(places, "listen", !settings.listen.is_ipc(), "a gateway needs host:port for --listen");
  require_of(places, own.certificate.empty() ? "tls_key" : "tls_cert",
             own.certificate.empty() == own.private_key.empty(),
             "give both --tls-cert and --tls-key, or neither");
  require_of(places, own.client.key.empty() ? "broker_key" : "key",
             own.client.key.empty() == own.client.broker_keys.empty(),
             "give both the gateway's --key and the brokers' public keys in --broker-key, or neither");
  require_of(places, "label", own.client.label.size() <= limits::label_bytes,
             fmt::format("--label may have {} bytes", limits::label_bytes));
  require_of(places, "listen",
             is_on_loopback(settings.listen, places, "listen") ||
                 (!own.certificate.empty() && !settings.keys.empty()),
             "beyond loopback anyone could take any lock, so a gateway needs --tls-cert, --tls-key, and "
             "[[tokens]] in its --config");
}

void settle_http(Settings& settings, const Places& places) {
  const int usual_port = (settings.listen.is_ipc() ? default_port : settings.listen.port) + 3;
  const bool has_usual_port = usual_port <= UINT16_MAX;
  if (!settings.http_given && settings.program != Program::witness && !settings.listen.is_ipc() &&
      has_usual_port)
    settings.http = Address{.host = "127.0.0.1"};
  if (!settings.http) return;
  if (settings.http->port == 0) {
    require_of(places, "http", has_usual_port, "give --http a port");
    settings.http->port = static_cast<std::uint16_t>(usual_port);
  }
  require_of(places, "http",
             !settings.http_password.empty() || is_on_loopback(*settings.http, places, "http"),
             settings.program == Program::relay
                 ? "beyond loopback --http needs --http-password-file"
                 : "the dashboard shows every lock, so beyond loopback --http needs --http-password-file");
}

}  // namespace

Problem clash_with_members(const ArbiterSettings& arbiter, const Settings& settings) {
  for (const Address& endpoint : arbiter.endpoints) {
    if (endpoint != settings.listen && std::ranges::count(settings.peers, endpoint) == 0) continue;
    return fmt::format("--arbiter {} is a member's address: name that of batond witness, or of etcd",
                       escaped(endpoint.text()));
  }
  return {};
}

void make_consistent(Settings& settings, const Places& places) {
  if (settings.program == Program::gateway) return settle_gateway(settings, places);
  require_of(places, "keys", settings.key || settings.keys.empty(),
             "[[keys]] needs the broker's own secret key: make one with baton keygen, and set key or --key");
  settle_group(settings, places);
  settle_etcd(settings.arbiter, places);
  settle_http(settings, places);
  if (settings.program == Program::relay) return settle_relay(settings.relay, settings.listen, places);
  if (settings.data.empty())
    settings.data = default_data_folder(settings.program == Program::witness ? "baton-witness" : "baton");
}

void check_exposure(const Settings& settings, const Places& places) {
  if (settings.program == Program::gateway) return;  // That is part of being consistent.
  require_of(places, "listen",
             is_on_loopback(settings.listen, places, "listen") || settings.key || settings.insecure,
             settings.program == Program::relay ? relay_exposure
                                                : "beyond loopback anyone could take or evict any lock: give "
                                                  "it keys, or on a network that you trust "
                                                  "add --insecure");
}

}  // namespace baton::broker

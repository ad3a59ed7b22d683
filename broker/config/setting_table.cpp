#include "broker/config/setting_table.h"

#include "broker/config/config_file.h"
#include "broker/config/mistakes.h"
#include "broker/config/values.h"
#include "common/base/limits.h"
#include "common/base/text.h"

namespace baton::broker {
namespace {

using namespace std::chrono_literals;

void set_http(Settings& to, const Given& given) {
  to.http_given = true;
  to.http.reset();
  const std::string word = lower_case(trim(given.text));
  if (word == "off" || word == "false") return;
  to.http = address_of(given, 0);  // Its usual port depends on `listen`.
  require(!to.http->is_ipc(), "a browser needs host:port. Give that, or off");
}

void set_arbiter(Settings& to, const Given& given) { to.arbiter = to.arbiter.for_another(given.text); }

void set_log_level(Settings& to, const Given& given) {
  const std::string word = lower_case(trim(given.text)) == "warn" ? "warning" : given.text;
  to.log.level = static_cast<Severity>(choose(word, "level", {"debug", "info", "warning"}));
}

void set_broker_keys(Settings& to, const Given& given) {
  to.relay.broker_keys.clear();
  for (const std::string& key : split_list(given.text))
    to.relay.broker_keys.push_back(read_public_key(key, given.folder));
}

template <std::size_t Limits::*limit, std::size_t most = 1'000'000'000>
void set_count(Settings& to, const Given& given) {
  to.limits.*limit = count_of(given, most);
}

// The library takes a key's path, or its own text.
std::string key_for_library(const std::string& given, const std::filesystem::path& folder) {
  std::error_code ignored;
  const std::filesystem::path path = folder / trim(given);
  return exists(path, ignored) ? path.string() : given;
}

void set_gateway_key(Settings& to, const Given& given) {
  read_key_pair(given.text, given.folder);
  to.gateway.client.key = key_for_library(given.text, given.folder);
}

void set_gateway_broker_keys(Settings& to, const Given& given) {
  set_broker_keys(to, given);
  to.gateway.client.broker_keys.clear();
  for (const std::string& key : split_list(given.text))
    to.gateway.client.broker_keys.push_back(key_for_library(key, given.folder));
}

void set_gateway_brokers(Settings& to, const Given& given) {
  to.gateway.client.brokers.clear();
  for (const Address& broker : peers_of(given)) to.gateway.client.brokers.push_back(broker.text());
}

std::string pem_in(const Given& file) {
  std::string pem = read_small_file(path_of(file), 1 << 20);
  require(pem.find("-----BEGIN ") != std::string::npos, "the file is not in PEM: convert it with openssl");
  return pem;
}

constexpr unsigned not_for_gateway = Setting::witness_too | Setting::relay_too;
constexpr unsigned for_all = not_for_gateway | Setting::gateway_too;

}  // namespace

bool Setting::is_for(Program program) const {
  if (program == Program::gateway) return is(gateway_too) || is(gateway_only);
  if (program == Program::relay) return is(relay_too) || is(relay_only);
  return program == Program::witness ? is(witness_too) : !is(relay_only) && !is(gateway_only);
}

std::vector<Setting> settings_of(Program program) {
  std::vector<Setting> settings;
  std::ranges::copy_if(all_settings(), std::back_inserter(settings),
                       [program](const Setting& setting) { return setting.is_for(program); });
  return settings;
}

const std::vector<Setting>& all_settings() {
  static const std::vector<Setting> table{
      {"listen", "ADDR", "Where it takes connections (default 127.0.0.1:7411)",
       [](Settings& to, const Given& given) { to.listen = address_of(given); }, not_for_gateway},
      {"data", "DIR", "Its own folder (default $XDG_STATE_HOME/baton, or baton-witness)",
       [](Settings& to, const Given& given) { to.data = path_of(given); }, Setting::witness_too},
      // BATON_KEY is the client's key.
      {"key", "FILE", "Its secret key, from baton keygen. Then only the config's [[keys]] may connect",
       [](Settings& to, const Given& given) { to.key = read_key_pair(given.text, given.folder); },
       Setting::witness_too | Setting::no_variable},
      {"insecure", "", "Listen beyond loopback without keys, trusting everyone who can connect",
       [](Settings& to, const Given& given) { to.insecure = truth_of(given); }, not_for_gateway},

      {"broker", "ADDR[,ADDR]", "The broker, or all of a group (default 127.0.0.1:7411)",
       [](Settings& to, const Given& given) { to.relay.brokers = peers_of(given); },
       Setting::relay_only | Setting::list},
      {"key", "FILE", "Its secret key, for brokers that have keys. Its clients need none",
       [](Settings& to, const Given& given) { to.relay.key = read_key_pair(given.text, given.folder); },
       Setting::relay_only},
      {"broker_key", "KEY[,KEY]", "The brokers' public keys, as files or as text", set_broker_keys,
       Setting::relay_only | Setting::list},
      {"allow_admin", "", "Pass on admin requests, such as evict, if its key allows them",
       [](Settings& to, const Given& given) { to.relay.allows_admin = truth_of(given); },
       Setting::relay_only},
      {"max_clients", "N", "Connected clients (default 16384)",
       [](Settings& to, const Given& given) { to.relay.most_clients = count_of(given, 1'000'000); },
       Setting::relay_only},

      {"listen", "ADDR", "Where it takes requests (default 127.0.0.1:7415)",
       [](Settings& to, const Given& given) { to.listen = address_of(given, gateway_port); },
       Setting::gateway_only},
      {"tls_cert", "FILE", "Serve HTTPS with this certificate chain, in PEM",
       [](Settings& to, const Given& given) { to.gateway.certificate = pem_in(given); },
       Setting::gateway_only},
      {"tls_key", "FILE", "The certificate's private key",
       [](Settings& to, const Given& given) { to.gateway.private_key = pem_in(given); },
       Setting::gateway_only},
      {"broker", "ADDR[,ADDR]", "The broker, or all of a group (default 127.0.0.1:7411)", set_gateway_brokers,
       Setting::gateway_only | Setting::list},
      {"key", "FILE", "Its secret key, for brokers that have keys", set_gateway_key, Setting::gateway_only},
      {"broker_key", "KEY[,KEY]", "The brokers' public keys, as files or as text", set_gateway_broker_keys,
       Setting::gateway_only | Setting::list},
      {"label", "TEXT", "Shown for a request that gives none (default user@host:pid)",
       [](Settings& to, const Given& given) { to.gateway.client.label = given.text; }, Setting::gateway_only},
      {"connect_timeout", "D", "How long a request waits for a broker's answer (default 5s)",
       [](Settings& to, const Given& given) {
         to.gateway.client.connect_timeout = duration_of(given, 1ms, 1h);
       },
       Setting::gateway_only},
      {"session_timeout", "D", "At most the brokers' --max-session-timeout (default 5s)",
       [](Settings& to, const Given& given) {
         to.gateway.client.session_timeout = duration_of(given, limits::shortest_session_timeout, 24h);
       },
       Setting::gateway_only},
      {"max_waiting", "N", "Acquires that are waiting (default 20000)",
       [](Settings& to, const Given& given) { to.gateway.most_waits = count_of(given, 1'000'000); },
       Setting::gateway_only},
      {"max_watches", "N", "Open watches (default 2000)",
       [](Settings& to, const Given& given) { to.gateway.most_watches = count_of(given, 10'000); },
       Setting::gateway_only},

      {"peer", "ADDR[,ADDR]", "The --listen addresses of the group's other members",
       [](Settings& to, const Given& given) { to.peers = peers_of(given); }, Setting::list},
      {"arbiter", "ARBITER", "Who settles which member is primary:" + std::string(arbiter_choices),
       set_arbiter},
      {"replication", "MODE",
       "sync (default): a grant waits for the standby\nasync: it does not, and a failover waits for the "
       "clients",
       [](Settings& to, const Given& given) {
         to.sync = choose(given.text, "mode", {"sync", "async"}) == 0;
       }},
      {"etcd_ca", "FILE", "Use TLS, and trust this authority for etcd",
       [](Settings& to, const Given& given) { to.arbiter.ca = path_of(given); }},
      {"etcd_cert", "FILE", "Use TLS, and show etcd this client certificate",
       [](Settings& to, const Given& given) { to.arbiter.certificate = path_of(given); }},
      {"etcd_key", "FILE", "The certificate's private key",
       [](Settings& to, const Given& given) { to.arbiter.key = path_of(given); }},
      {"etcd_user", "NAME", "Log in to etcd as this user",
       [](Settings& to, const Given& given) { to.arbiter.user = trim(given.text); }},
      {"etcd_password_file", "FILE", "That user's password is this file's first line",
       [](Settings& to, const Given& given) { to.arbiter.password_file = path_of(given); }},

      {"http", "ADDR|off", "The dashboard and metrics (default 127.0.0.1, three ports after --listen)",
       set_http},
      {"http", "ADDR|off", "Its metrics (default 127.0.0.1, three ports after --listen)", set_http,
       Setting::relay_only},
      {"http_password_file", "FILE", "Has the password for --http, which needs one beyond loopback",
       [](Settings& to, const Given& given) { to.http_password = password_in(given); }, Setting::relay_too},
      {"http_hosts", "NAME[,NAME]", "Further host names by which its HTTP may be reached",
       [](Settings& to, const Given& given) { to.http_hosts = split_list(lower_case(given.text)); },
       Setting::relay_too | Setting::gateway_too | Setting::list},

      {"log_level", "LEVEL", "debug, info (default) or warning", set_log_level, for_all},
      {"log_format", "FORMAT", "text (default) or json",
       [](Settings& to, const Given& given) {
         to.log.json = choose(given.text, "format", {"text", "json"}) == 1;
       },
       for_all},
      {"max_log_rate", "N", "Lines about clients a second, at each level (default 1000)",
       [](Settings& to, const Given& given) { to.log.rate = count_of(given, 1'000'000); }, for_all},

      {"history_size", "SIZE|off", "The most that the history takes of the disk (default 256MiB)",
       [](Settings& to, const Given& given) {
         const std::string word = lower_case(trim(given.text));
         to.history.bytes = word == "off" || word == "false" || word == "0"
                                ? 0
                                : bytes_of(given, 1 << 20, std::size_t{64} << 30);
       }},
      {"history_age", "D", "For how long the history keeps an entry (default 30d)",
       [](Settings& to, const Given& given) {
         to.history.age = duration_of(given, 1s, 10 * limits::longest_ttl);
       }},

      {"max_session_timeout", "D", "The longest session timeout a client may ask for (default 60s)",
       [](Settings& to, const Given& given) {
         to.limits.session_timeout = duration_of(given, limits::shortest_session_timeout, 24h);
       }},
      {"max_earlier_session_timeout", "D", "The cap to assume of a lost data folder (default 60s)",
       [](Settings& to, const Given& given) {
         to.limits.earlier_session_timeout = duration_of(given, limits::shortest_session_timeout, 24h);
       }},
      {"max_ttl", "D", "The longest TTL or minimum hold (default 8760h)",
       [](Settings& to, const Given& given) {
         to.limits.ttl = duration_of(given, limits::shortest_ttl, limits::longest_ttl);
       }},
      {"max_sessions", "N", "Sessions in all (default 250000)", set_count<&Limits::sessions>},
      {"max_sessions_per_connection", "N", "Sessions on one connection (default 64)",
       set_count<&Limits::sessions_per_connection, 1024>},
      {"max_sessions_per_relay", "N", "Sessions that one relay carries (default 20000)",
       set_count<&Limits::sessions_per_relay>},
      {"max_holds_and_waits", "N", "Holds and waits in all (default 8000000)", set_count<&Limits::claims>},
      {"max_holds_and_waits_per_session", "N", "Holds and waits of one session (default 2000000)",
       set_count<&Limits::claims_per_session, limits::claims_per_session>},
      {"max_definitions", "N", "Names that are defined (default 10000)", set_count<&Limits::definitions>},
      {"max_remembered", "N", "Successes and grants under a rate (default 1000000)",
       set_count<&Limits::remembered>},
      {"max_watches", "N", "Watches in all (default 1000000)", set_count<&Limits::watches>},
      {"max_watches_per_session", "N", "Watches of one session (default 10000)",
       set_count<&Limits::watches_per_session>},
      {"max_message_bytes", "SIZE", "The largest frame from a client (default 1MiB)",
       [](Settings& to, const Given& given) {
         to.limits.frame_bytes = bytes_of(given, limits::frame_bytes, 16 << 20);
       }},
      {"max_queued_bytes", "SIZE", "What may wait for a client that does not read (default 8MiB)",
       [](Settings& to, const Given& given) { to.limits.queued_bytes = bytes_of(given, 1 << 20, 1 << 30); }},
  };
  return table;
}

}  // namespace baton::broker

#include "broker/config/setting_table.h"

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

void set_arbiter(Settings& to, const Given& given) {
  to.arbiter = {.ca = to.arbiter.ca, .certificate = to.arbiter.certificate, .key = to.arbiter.key};
  to.arbiter.parse(given.text);
}

void set_log_level(Settings& to, const Given& given) {
  const std::string word = lower_case(trim(given.text)) == "warn" ? "warning" : given.text;
  to.log.level = static_cast<Severity>(choose(word, "level", {"debug", "info", "warning"}));
}

template <std::size_t Limits::*limit, std::size_t most = 1'000'000'000>
void set_count(Settings& to, const Given& given) {
  to.limits.*limit = count_of(given, most);
}

}  // namespace

const std::vector<Setting>& all_settings() {
  static const std::vector<Setting> table{
      {"listen", "ADDR", "Where it takes connections (default 127.0.0.1:7411)",
       [](Settings& to, const Given& given) { to.listen = address_of(given); }, Setting::witness_too},
      {"data", "DIR", "Its own folder (default $XDG_STATE_HOME/baton, or baton-witness)",
       [](Settings& to, const Given& given) { to.data = path_of(given); }, Setting::witness_too},
      // BATON_KEY is the client's key.
      {"key", "FILE", "Its secret key, from baton keygen. Then only the config's [[keys]] may connect",
       [](Settings& to, const Given& given) { to.key = read_key_pair(given.text, given.folder); },
       Setting::witness_too | Setting::no_variable},
      {"insecure", "", "Listen beyond loopback without keys, trusting everyone who can connect",
       [](Settings& to, const Given& given) { to.insecure = truth_of(given); }, Setting::witness_too},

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
      {"http_password_file", "FILE", "Has the password for --http, which needs one beyond loopback",
       [](Settings& to, const Given& given) { to.http_password = password_in(given); }},
      {"http_hosts", "NAME[,NAME]", "Further host names by which browsers may reach --http",
       [](Settings& to, const Given& given) { to.http_hosts = split_list(lower_case(given.text)); },
       Setting::list},

      {"log_level", "LEVEL", "debug, info (default) or warning", set_log_level, Setting::witness_too},
      {"log_format", "FORMAT", "text (default) or json",
       [](Settings& to, const Given& given) {
         to.log.json = choose(given.text, "format", {"text", "json"}) == 1;
       },
       Setting::witness_too},
      {"max_log_rate", "N", "Lines about clients a second, at each level (default 1000)",
       [](Settings& to, const Given& given) { to.log.rate = count_of(given, 1'000'000); },
       Setting::witness_too},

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
      {"max_sessions", "N", "Sessions in all (default 65536)", set_count<&Limits::sessions>},
      {"max_sessions_per_connection", "N", "Sessions on one connection (default 64)",
       set_count<&Limits::sessions_per_connection, 1024>},
      {"max_holds_and_waits", "N", "Holds and waits in all (default 8000000)", set_count<&Limits::claims>},
      {"max_holds_and_waits_per_session", "N", "Holds and waits of one session (default 2000000)",
       set_count<&Limits::claims_per_session, limits::claims_per_session>},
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

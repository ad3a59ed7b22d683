#include "tests/support/arbiters.h"

#include <csignal>
#include <stdexcept>

#include "tests/support/programs.h"

namespace baton::test {

Witness::Witness(std::string config) : ArbiterServer({.name = "batond witness"}), config_(std::move(config)) {
  start();
}

std::string Witness::url(const std::string& group) const { return "witness://" + address() + "/" + group; }

std::vector<std::string> Witness::command() const {
  std::vector<std::string> argv{program("batond"), "witness", "--listen", address(), "--data", data()};
  if (!config_.empty()) argv.insert(argv.end(), {"--config", config_});
  return argv;
}

Certificates::Certificates() {
  const std::string script = R"(
    issue() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 "$@"; }
    issue -subj /CN=authority -keyout ca.key -out ca.pem
    issue -subj /CN=leaf -keyout leaf.key -out leaf.pem -CA ca.pem -CAkey ca.key \
      -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE)";
  const Outcome made = run({"sh", "-ec", script}, {.directory = folder_.path()});
  if (made.code != 0) throw std::runtime_error("cannot make certificates:\n" + made.err);
}

Etcd::Etcd(const Certificates* tls)
    : ArbiterServer({.name = "etcd",
                     .logs_when_ready = "ready to serve client requests",
                     .clean_exit_code = 128 + SIGTERM}),
      tls_(tls) {
  start();
}

std::string Etcd::url(const std::string& group) const { return "etcd://" + address() + "/" + group; }

std::vector<std::string> Etcd::command() const {
  const std::string clients = (tls_ != nullptr ? "https://" : "http://") + address();
  const std::string peers = "http://127.0.0.1:" + std::to_string(port(1));
  std::vector<std::string> argv = {"etcd",
                                   "--data-dir=" + data().string(),
                                   "--listen-client-urls=" + clients,
                                   "--advertise-client-urls=" + clients,
                                   "--listen-peer-urls=" + peers,
                                   "--initial-advertise-peer-urls=" + peers,
                                   "--initial-cluster=default=" + peers,
                                   "--heartbeat-interval=20",  // It serves only after an election.
                                   "--election-timeout=100"};
  if (tls_ != nullptr) {
    argv.insert(argv.end(), {"--client-cert-auth", "--trusted-ca-file=" + tls_->ca(),
                             "--cert-file=" + tls_->certificate(), "--key-file=" + tls_->key()});
  }
  return argv;
}

std::unique_ptr<ArbiterServer> start_arbiter(ArbiterKind kind) {
  if (kind == ArbiterKind::witness) return std::make_unique<Witness>();
  if (kind == ArbiterKind::etcd) return std::make_unique<Etcd>();
  return nullptr;
}

}  // namespace baton::test

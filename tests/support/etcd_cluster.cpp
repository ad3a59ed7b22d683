#include "tests/support/etcd_cluster.h"

#include <fmt/core.h>

namespace baton::test {

EtcdCluster::EtcdCluster(const EtcdClusterOptions& options) : ports_(options.size) {
  // etcd's gateway refuses a client certificate that has a common name, once there are users.
  shell(fmt::format(R"(
    issue() {{ name=$1; shift; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 \
      -keyout $name.key -out $name.pem "$@"; }}
    leaf() {{ issue "$@" -addext basicConstraints=CA:FALSE; }}
    issue ca -subj /CN=authority
    issue middle -subj /CN=intermediate -CA ca.pem -CAkey ca.key
    leaf server -subj /O=etcd -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext extendedKeyUsage={}
    leaf root -subj /CN=root -CA ca.pem -CAkey ca.key
    leaf broker -subj /O=baton -CA middle.pem -CAkey middle.key
    leaf stranger -subj /O=baton
    cat middle.pem >>broker.pem)",
                    options.gateway_may_be_client ? "serverAuth,clientAuth" : "serverAuth"));

  std::string cluster;
  for (const PortBlock& node : ports_)
    cluster += fmt::format("{}n{}=http://{}", cluster.empty() ? "" : ",", node.port(), node.address(1));
  for (const PortBlock& node : ports_) {
    const std::string config = file(fmt::format("n{}.yml", node.port()));
    write_file(config,
               fmt::format(R"(
name: n{0}
listen-client-urls: https://{1}
advertise-client-urls: https://{1}
listen-peer-urls: http://{2}
initial-advertise-peer-urls: http://{2}
initial-cluster: {3}
heartbeat-interval: 50
election-timeout: 500
quota-backend-bytes: 1048576
bcrypt-cost: 4
enable-grpc-gateway: {4}
client-transport-security: {{cert-file: server.pem, key-file: server.key, trusted-ca-file: ca.pem, client-cert-auth: true}}
)",
                           node.port(), node.address(), node.address(1), cluster, options.has_gateway));
    nodes_.emplace_back(std::vector<std::string>{"etcd", "--config-file", config},
                        ProcessOptions{.directory = folder_.path()});
  }
  for (const Process& node : nodes_)
    await("etcd", [&] { return node.err().find("ready to serve client requests") != std::string::npos; });
}

Flags EtcdCluster::flags() const {
  return {{"--arbiter", "etcds://" + endpoints() + "/test"},
          {"--etcd-ca", file("ca.pem")},
          {"--etcd-cert", file("broker.pem")},
          {"--etcd-key", file("broker.key")}};
}

void EtcdCluster::enable_users() {
  shell(R"(
    printf 'a secret\r\n' >password
    ctl user add root:unused; ctl user grant-role root root
    ctl user add 'baton:a secret'; ctl role add baton; ctl user grant-role baton baton
    ctl role grant-permission baton --prefix readwrite /baton/
    ctl auth enable)");
}

void EtcdCluster::fill() {
  shell(
      "for i in $(seq 100); do head -c 300000 /dev/zero | tr '\\0' x | ctl put filler || exit 0; done; exit "
      "1");
}

void EtcdCluster::make_room() {
  shell(R"(
    ctl del filler
    ctl compact --physical $(ctl get filler -w fields | sed -n 's/"Revision" : //p')
    ctl defrag; ctl alarm disarm)");
}

void EtcdCluster::shell(const std::string& script) const {
  const std::string prelude = "ctl() { etcdctl --endpoints " + endpoints() +
                              " --cacert ca.pem --cert root.pem --key root.key \"$@\"; }\n";
  const Outcome outcome = run({"sh", "-ec", prelude + script}, {.directory = folder_.path()});
  if (outcome.code != 0) throw std::runtime_error("a script for etcd failed:\n" + outcome.err);
}

std::string EtcdCluster::endpoints() const {
  std::string list;
  for (const PortBlock& node : ports_) list += (list.empty() ? "" : ",") + node.address();
  return list;
}

}  // namespace baton::test

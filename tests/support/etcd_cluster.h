#pragma once

#include <csignal>
#include <deque>

#include "tests/support/group.h"

namespace baton::test {

struct EtcdClusterOptions {
  std::size_t size = 3;
  bool has_gateway = true;
  bool gateway_may_be_client = true;  // Whether the servers' certificate allows clientAuth.
};

// etcd as a careful operator runs it: from config files, with TLS, client certificates and a quota of 1 MiB.
class EtcdCluster {
 public:
  explicit EtcdCluster(const EtcdClusterOptions& options = {});

  // The settings of a broker that uses it. Its certificate comes from an intermediate authority.
  [[nodiscard]] Flags flags() const;
  [[nodiscard]] std::string file(const std::string& name) const { return folder_ / name; }

  // Makes the user "baton", whose password is in the file "password".
  void enable_users();
  void fill();
  void make_room();
  void kill(std::size_t node) { nodes_.at(node).end_with(SIGKILL); }

  // Runs a script in its folder, where `ctl` is etcdctl as the administrator.
  void shell(const std::string& script) const;

 private:
  [[nodiscard]] std::string endpoints() const;

  TempDir folder_;
  std::deque<PortBlock> ports_;
  std::deque<Process> nodes_;
};

}  // namespace baton::test

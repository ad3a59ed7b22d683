// The real servers that a group can have as its arbiter. Each is running once constructed.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tests/support/daemon.h"

namespace baton::test {

class ArbiterServer : public Daemon {
 public:
  // As --arbiter takes it.
  [[nodiscard]] virtual std::string url(const std::string& group) const = 0;

 protected:
  using Daemon::Daemon;
};

class Witness final : public ArbiterServer {
 public:
  explicit Witness(std::string config = {});

  [[nodiscard]] std::string url(const std::string& group) const override;
  [[nodiscard]] std::vector<std::string> command() const override;

 private:
  std::string config_;
};

// A new authority, and one certificate that it has signed, good for a server or a client on 127.0.0.1.
class Certificates {
 public:
  Certificates();

  [[nodiscard]] std::string ca() const { return folder_ / "ca.pem"; }
  [[nodiscard]] std::string certificate() const { return folder_ / "leaf.pem"; }
  [[nodiscard]] std::string key() const { return folder_ / "leaf.key"; }

 private:
  TempDir folder_;
};

// A cluster of one.
class Etcd final : public ArbiterServer {
 public:
  // With `tls`, which must outlive it, it demands a client certificate from that authority.
  explicit Etcd(const Certificates* tls = nullptr);

  [[nodiscard]] std::string url(const std::string& group) const override;
  [[nodiscard]] std::vector<std::string> command() const override;

 private:
  const Certificates* tls_;
};

enum class ArbiterKind { witness, etcd, none };

// Null for none.
std::unique_ptr<ArbiterServer> start_arbiter(ArbiterKind kind);

}  // namespace baton::test

// etcd's lock service, which queues a key under the name, tied to the client's lease.
#include <fmt/core.h>

#include <random>

#include "bench/peers/grpc.h"
#include "bench/peers/peers.h"
#include "bench/peers/server.h"
#include "tests/support/harness/files.h"
#include "tests/support/harness/ports.h"

namespace baton::bench {
namespace {

class EtcdConnection : public Connection {
 public:
  explicit EtcdConnection(std::uint16_t port) : channel_(port) {
    // Longer than any round, so that it needs no keep-alive.
    constexpr std::uint64_t ttl_seconds = 2 * 3600;
    channel_.call("/etcdserverpb.Lease/LeaseGrant", number_field(1, ttl_seconds) + number_field(2, lease_));
  }

  void acquire(const std::string& name) override {
    key_ = fmt::format("{}/{:x}", name, lease_);
    const std::string reply =
        channel_.call("/v3lockpb.Lock/Lock", bytes_field(1, name) + number_field(2, lease_));
    if (!reply.ends_with(bytes_field(2, key_))) throw std::runtime_error("the grant is not of our key");
  }

  void release() override { channel_.call("/v3lockpb.Lock/Unlock", bytes_field(1, key_)); }

 private:
  GrpcChannel channel_;
  std::uint64_t lease_ = std::uint64_t{std::random_device()()} << 24 | static_cast<std::uint64_t>(getpid());
  std::string key_;
};

class EtcdService : public Service {
 public:
  EtcdService() {
    const auto serves = [&] {
      return server_.err().find("ready to serve client requests") != std::string::npos;
    };
    await_ready(server_, serves, "no etcd in PATH: install it (Debian: etcd-server)");
    if (test::run({"etcdctl", "version"}).code == could_not_start) {
      throw Missing("no etcdctl in PATH: install it (Debian: etcd-client)");
    }
  }

  [[nodiscard]] std::unique_ptr<Connection> connect() const override {
    return std::make_unique<EtcdConnection>(ports_.port());
  }

  [[nodiscard]] std::vector<pid_t> servers() const override { return {server_.pid()}; }

  [[nodiscard]] std::vector<std::string> command(const std::string& name) const override {
    return {"etcdctl", "--endpoints", ports_.address(), "lock", name, "true"};
  }

 private:
  [[nodiscard]] std::string url(int index) const { return "http://" + ports_.address(index); }

  test::TempDir data_;
  test::PortBlock ports_;
  test::Process server_{{"etcd", "--data-dir=" + data_.path().string(), "--listen-client-urls=" + url(0),
                         "--advertise-client-urls=" + url(0), "--listen-peer-urls=" + url(1),
                         "--initial-advertise-peer-urls=" + url(1), "--initial-cluster=default=" + url(1)}};
};

}  // namespace

std::unique_ptr<Service> start_etcd() { return std::make_unique<EtcdService>(); }

}  // namespace baton::bench

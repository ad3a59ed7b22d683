// The usual Redis lock: SET NX PX with a value unique to the hold, and a script that deletes the key
// only if it still has that value.
#include <unistd.h>

#include <deque>
#include <thread>

#include "bench/peers/peers.h"
#include "bench/peers/redis_link.h"
#include "bench/peers/server.h"
#include "tests/support/harness/files.h"
#include "tests/support/harness/ports.h"

namespace baton::bench {
namespace {

constexpr std::string_view release_script =
    "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0";
constexpr std::string_view lease_ms = "30000";
constexpr std::chrono::milliseconds retry_pause(1);

class RedisConnection : public Connection {
 public:
  // A secure Redis speaks TLS, and has a replica that each acquire waits for.
  RedisConnection(std::uint16_t port, bool is_secure) : link_(port, is_secure), is_secure_(is_secure) {
    link_.send("SCRIPT", "LOAD", release_script);
    release_digest_ = link_.receive()->str;
  }

  void acquire(const std::string& name) override {
    name_ = name;
    for (value_ = send_acquire(name); !receive_acquire(); value_ = send_acquire(name)) {
      std::this_thread::sleep_for(retry_pause);
    }
  }

  void release() override {
    send_release(name_, value_);
    receive_release();
  }

  // A sliding window: hiredis writes what has been queued whenever it runs out of replies to read, so a
  // name's release and its next acquire share a round trip.
  void pipeline(const std::vector<std::string>& names, const OnGrant& on_grant) override {
    struct Request {
      std::size_t index = 0;
      bool is_release = false;
      std::string value;
    };
    std::deque<Request> in_flight;
    const auto ask = [&](std::size_t index) {
      in_flight.push_back({.index = index, .value = send_acquire(names[index])});
    };

    for (std::size_t index = 0; index < names.size(); ++index) ask(index);
    for (; !in_flight.empty(); in_flight.pop_front()) {
      const auto& [index, is_release, value] = in_flight.front();
      if (is_release) {
        receive_release();
      } else if (receive_acquire()) {
        const bool again = on_grant(index);
        send_release(names[index], value);
        in_flight.push_back({.index = index, .is_release = true});
        if (again) ask(index);
      } else {
        ask(index);
      }
    }
  }

 private:
  // Returns the value that names this hold.
  std::string send_acquire(const std::string& name) {
    std::string value = value_prefix_ + std::to_string(++attempts_);
    link_.send("SET", name, value, "NX", "PX", lease_ms);
    if (is_secure_) link_.send("WAIT", "1", "0");
    return value;
  }

  bool receive_acquire() {
    const bool is_granted = link_.receive()->type == REDIS_REPLY_STATUS;
    if (is_secure_ && link_.receive()->integer != 1) throw std::runtime_error("the replica has gone");
    return is_granted;
  }

  void send_release(const std::string& name, const std::string& value) {
    link_.send("EVALSHA", release_digest_, "1", name, value);
  }

  void receive_release() {
    if (link_.receive()->integer != 1) throw std::runtime_error("a lock was lost before its release");
  }

  RedisLink link_;
  bool is_secure_;
  std::string release_digest_;
  std::string value_prefix_ = std::to_string(getpid()) + "-";
  std::uint64_t attempts_ = 0;
  std::string name_;
  std::string value_;
};

class RedisServer {
 public:
  // `certificate` is a file that has its key too, or empty for no TLS.
  explicit RedisServer(const std::string& certificate, std::vector<std::string> arguments = {}) {
    const std::string number = std::to_string(port());
    arguments.insert(arguments.begin(),
                     {"redis-server", "--bind", "127.0.0.1", "--dir", data_.path(), "--save", "",
                      "--appendonly", "no", "--port", certificate.empty() ? number : "0"});
    if (!certificate.empty()) {
      arguments.insert(arguments.end(),
                       {"--tls-port", number, "--tls-cert-file", certificate, "--tls-key-file", certificate,
                        "--tls-ca-cert-file", certificate, "--tls-auth-clients", "no", "--tls-replication",
                        "yes", "--repl-diskless-sync-delay", "0"});
    }
    await_listening(process_.emplace(std::move(arguments)), port(),
                    "no redis-server in PATH: install it (Debian: redis-server)");
  }

  [[nodiscard]] std::uint16_t port() const { return ports_.port(); }
  [[nodiscard]] pid_t pid() const { return process_->pid(); }

 private:
  test::TempDir data_;
  test::PortBlock ports_;
  std::optional<test::Process> process_;
};

class RedisService : public Service {
 public:
  explicit RedisService(bool is_secure)
      : certificate_(is_secure ? make_certificate() : ""), primary_(certificate_) {
    if (!is_secure) return;
    replica_.emplace(certificate_,
                     std::vector<std::string>{"--replicaof", "127.0.0.1", std::to_string(primary_.port())});
    RedisLink link(primary_.port(), /*tls=*/true);
    test::await("the replica to be in sync", [&link] {
      link.send("SET", "probe", "");
      link.send("WAIT", "1", "100");
      return link.receive() && link.receive()->integer == 1;
    });
  }

  [[nodiscard]] std::unique_ptr<Connection> connect() const override {
    return std::make_unique<RedisConnection>(primary_.port(), replica_.has_value());
  }

  [[nodiscard]] std::vector<pid_t> servers() const override {
    return replica_ ? std::vector{primary_.pid(), replica_->pid()} : std::vector{primary_.pid()};
  }

  [[nodiscard]] std::vector<std::string> python_arguments() const override {
    return {"redis", std::to_string(primary_.port())};
  }

 private:
  [[nodiscard]] std::string make_certificate() const {
    std::string file = folder_ / "redis.pem";
    const test::Outcome made = test::run({"openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj",
                                          "/CN=localhost", "-keyout", file, "-out", file});
    if (made.code != 0) throw Missing("openssl could not make a certificate: install it (Debian: openssl)");
    return file;
  }

  test::TempDir folder_;
  std::string certificate_;
  RedisServer primary_;
  std::optional<RedisServer> replica_;
};

}  // namespace

std::unique_ptr<Service> start_redis() { return std::make_unique<RedisService>(/*is_secure=*/false); }
std::unique_ptr<Service> start_secure_redis() { return std::make_unique<RedisService>(/*is_secure=*/true); }

}  // namespace baton::bench

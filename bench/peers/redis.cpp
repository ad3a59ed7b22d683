// The usual Redis lock: SET NX PX with a value unique to the hold, and a script that deletes the key
// only if it still has that value.
#include <hiredis/hiredis.h>
#include <unistd.h>

#include <array>
#include <deque>
#include <thread>

#include "bench/peers/peers.h"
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
  explicit RedisConnection(std::uint16_t port) : context_(redisConnect("127.0.0.1", port), redisFree) {
    if (!context_) throw std::bad_alloc();
    if (context_->err != 0) throw std::runtime_error(context_->errstr);
    send("SCRIPT", "LOAD", release_script);
    release_digest_ = receive()->str;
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
  using Reply = std::unique_ptr<redisReply, decltype(&freeReplyObject)>;

  template <class... Words>
  void send(const Words&... words) {
    std::array starts{std::string_view(words).data()...};
    const std::array sizes{std::string_view(words).size()...};
    if (redisAppendCommandArgv(context_.get(), sizeof...(words), starts.data(), sizes.data()) != REDIS_OK) {
      throw std::runtime_error(context_->errstr);
    }
  }

  Reply receive() {
    void* received = nullptr;
    if (redisGetReply(context_.get(), &received) != REDIS_OK) throw std::runtime_error(context_->errstr);
    Reply reply(static_cast<redisReply*>(received), freeReplyObject);
    if (reply->type == REDIS_REPLY_ERROR) throw std::runtime_error(reply->str);
    return reply;
  }

  // Returns the value that names this hold.
  std::string send_acquire(const std::string& name) {
    std::string value = value_prefix_ + std::to_string(++attempts_);
    send("SET", name, value, "NX", "PX", lease_ms);
    return value;
  }

  bool receive_acquire() { return receive()->type == REDIS_REPLY_STATUS; }

  void send_release(const std::string& name, const std::string& value) {
    send("EVALSHA", release_digest_, "1", name, value);
  }

  void receive_release() {
    if (receive()->integer != 1) throw std::runtime_error("a lock was lost before its release");
  }

  std::unique_ptr<redisContext, decltype(&redisFree)> context_;
  std::string release_digest_;
  std::string value_prefix_ = std::to_string(getpid()) + "-";
  std::uint64_t attempts_ = 0;
  std::string name_;
  std::string value_;
};

class RedisService : public Service {
 public:
  RedisService()
      : server_({"redis-server", "--bind", "127.0.0.1", "--port", std::to_string(ports_.port()), "--dir",
                 data_.path(), "--save", "", "--appendonly", "no"}) {
    await_listening(server_, ports_.port(), "no redis-server in PATH: install it (Debian: redis-server)");
  }

  [[nodiscard]] std::unique_ptr<Connection> connect() const override {
    return std::make_unique<RedisConnection>(ports_.port());
  }

  [[nodiscard]] std::vector<pid_t> servers() const override { return {server_.pid()}; }

 private:
  test::TempDir data_;
  test::PortBlock ports_;
  test::Process server_;
};

}  // namespace

std::unique_ptr<Service> start_redis() { return std::make_unique<RedisService>(); }

}  // namespace baton::bench

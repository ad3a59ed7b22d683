#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/timerfd.h>
#include <sys/un.h>

#include "client/core/zmtp.h"
#include "client/runtime/connection.h"
#include "common/system/posix.h"

namespace baton::detail {
namespace {

namespace zmtp = client::zmtp;

constexpr long first_pause_ms = 20;
constexpr long longest_pause_ms = 100;

// The core bounds what is in flight, so only its repeats to a broker that does not read come near this.
constexpr std::size_t unsent_limit = std::size_t{64} << 20;

struct SocketAddress {
  explicit SocketAddress(const Address& address) {
    if (address.is_ipc()) {
      local = {.sun_family = AF_UNIX};
      address.path.copy(local.sun_path, sizeof local.sun_path - 1);
      // As in libzmq, @ stands for the abstract namespace.
      if (address.path.starts_with('@')) local.sun_path[0] = '\0';
      size = offsetof(sockaddr_un, sun_path) + address.path.size();
    } else if (address.is_ipv6()) {
      v6 = {.sin6_family = AF_INET6, .sin6_port = htons(address.port)};
      inet_pton(AF_INET6, address.host.c_str(), &v6.sin6_addr);
    } else {
      v4 = {.sin_family = AF_INET, .sin_port = htons(address.port)};
      inet_pton(AF_INET, address.host.c_str(), &v4.sin_addr);
    }
  }

  union {
    sockaddr any;
    sockaddr_in v4;
    sockaddr_in6 v6;
    sockaddr_un local;
  };
  socklen_t size = sizeof v6;
};

class PlainConnection final : public Connection {
 public:
  PlainConnection(const Address& address, Poller poller) : address_(address), poller_(poller) { dial(); }
  PlainConnection(const PlainConnection&) = delete;
  PlainConnection& operator=(const PlainConnection&) = delete;
  ~PlainConnection() override { replace_descriptor(-1); }

  bool send(std::string_view message) override {
    if (!reader_.is_open() || unsent_.size() > unsent_limit) return false;
    zmtp::append_message(unsent_, message);
    if (!awaits_room_) write();
    return true;
  }

  void receive(const Receiver& receiver) override {
    if (is_pausing_) {
      if (std::uint64_t expiries = 0; ::read(fd_.get(), &expiries, sizeof expiries) > 0) dial();
      wants_keys_ = false;
      return;
    }
    if (awaits_room_) write();
    if (!read(receiver)) pause();
  }

  [[nodiscard]] bool is_down() const override { return is_pausing_; }

  [[nodiscard]] KeyTrouble key_trouble() const override {
    return wants_keys_ ? KeyTrouble::missing : KeyTrouble::none;
  }

 private:
  void dial() {
    replace_descriptor(socket(address_.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    const int on = 1;
    setsockopt(fd_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (connect(fd_.get(), &address_.any, address_.size) != 0 && errno != EINPROGRESS) return pause();
    unsent_ = zmtp::opening().substr(0, zmtp::opener_bytes);
    write();
  }

  void pause() {
    replace_descriptor(timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC));
    is_pausing_ = true;
    const itimerspec once{.it_value = {0, pause_ms_ * 1'000'000}};
    timerfd_settime(fd_.get(), 0, &once, nullptr);
    pause_ms_ = std::min(2 * pause_ms_, longest_pause_ms);
  }

  // With no descriptor to be had the link stays silent, so the core has it made anew.
  void replace_descriptor(int fd) {
    // Closing is not enough, since a forked child may have a copy.
    poller_.control(EPOLL_CTL_DEL, fd_.get());
    fd_ = fd < 0 ? FileDescriptor() : FileDescriptor(fd, {});
    poller_.control(EPOLL_CTL_ADD, fd_.get());
    reader_ = {};
    unsent_.clear();
    is_pausing_ = awaits_room_ = false;
  }

  // After an error, read() ends the connection once the last replies are in. Nothing may follow half a frame.
  void write() {
    const ssize_t count = ::send(fd_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      unsent_.erase(0, count);
    } else if (errno != EAGAIN) {
      shutdown(fd_.get(), SHUT_WR);
      unsent_.clear();
    }
    if (std::exchange(awaits_room_, !unsent_.empty()) != !unsent_.empty())
      poller_.control(EPOLL_CTL_MOD, fd_.get(), awaits_room_ ? EPOLLIN | EPOLLOUT : EPOLLIN);
  }

  // Once only: the poller reports whatever is left. Returns whether the connection stands.
  bool read(const Receiver& receiver) {
    const std::span<char> room = reader_.room();
    const ssize_t count = recv(fd_.get(), room.data(), room.size(), 0);
    if (count <= 0) return count < 0 && errno == EAGAIN;
    reader_.filled(count);
    const bool was_greeted = reader_.is_greeted();
    zmtp::Reader::Result result{};
    for (std::string_view message; (result = reader_.next(message)) == zmtp::Reader::Result::message;) {
      pause_ms_ = first_pause_ms;
      receiver(message);
    }
    wants_keys_ = result == zmtp::Reader::Result::wants_keys;
    if (!was_greeted && reader_.is_greeted()) {
      unsent_ += zmtp::opening().substr(zmtp::opener_bytes);
      write();
    }
    return result == zmtp::Reader::Result::incomplete;
  }

  const SocketAddress address_;
  const Poller poller_;
  FileDescriptor fd_;  // The socket, or between attempts, a timer.
  zmtp::Reader reader_;
  std::string unsent_;
  bool wants_keys_ = false;
  bool is_pausing_ = false;
  bool awaits_room_ = false;
  long pause_ms_ = first_pause_ms;
};

}  // namespace

std::unique_ptr<Connection> make_plain_connection(const Address& address, Poller poller) {
  return std::make_unique<PlainConnection>(address, poller);
}

}  // namespace baton::detail

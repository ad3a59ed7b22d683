#include "client/runtime/connection.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/base/backoff.h"
#include "common/system/random.h"

namespace baton::detail {
namespace {

constexpr Duration first_pause = std::chrono::milliseconds(20);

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

}  // namespace

Connection::Connection(Address address, const ConnectionOptions& options, std::size_t first_key,
                       Poller poller)
    : address_(std::move(address)), options_(options), poller_(poller), key_(first_key) {
  dial();
}

bool Connection::send(std::string_view message) {
  if (!channel_ || !channel_->is_open() || channel_->unsent().size() > unsent_limit) return false;
  channel_->send(message);
  if (!awaits_room_) write();
  return true;
}

void Connection::receive(const Channel::Receiver& receiver) {
  if (!channel_) {
    if (std::uint64_t expiries = 0; ::read(fd_.get(), &expiries, sizeof expiries) > 0) dial();
    if (key_trouble_ != KeyTrouble::suspected) key_trouble_ = KeyTrouble::none;
    return;
  }
  if (awaits_room_) write();
  read(receiver);
}

void Connection::dial() {
  const SocketAddress target(address_);
  replace_descriptor(-1);  // So that the last descriptor to be had is enough.
  const int fd = socket(target.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  local_error_ = fd < 0 ? errno : 0;
  if (fd < 0) return pause();
  replace_descriptor(fd);
  const int on = 1;
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (connect(fd, &target.any, target.size) != 0 && errno != EINPROGRESS) {
    if (errno != ECONNREFUSED && errno != ENOENT && errno != EAGAIN) local_error_ = errno;
    return pause();
  }
  const std::optional<Credentials>& keys = options_.credentials;
  keys ? channel_.emplace(keys->own, keys->trusted.at(key_)) : channel_.emplace();
  write();
}

void Connection::pause() {
  replace_descriptor(-1);
  replace_descriptor(timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC));
  const std::int64_t micros =
      backoff(first_pause, 2 * pauses_++, options_.longest_pause, random_id()).count();
  const itimerspec once{.it_value = {micros / 1'000'000, micros % 1'000'000 * 1000}};
  timerfd_settime(fd_.get(), 0, &once, nullptr);
}

// With no descriptor to be had the link stays silent, so the core has it made anew.
void Connection::replace_descriptor(int fd) {
  // Closing is not enough, since a forked child may have a copy.
  if (fd_.get() >= 0) poller_.control(EPOLL_CTL_DEL, fd_.get());
  fd_ = fd < 0 ? FileDescriptor() : FileDescriptor(fd, {});
  if (fd >= 0) poller_.control(EPOLL_CTL_ADD, fd);
  channel_.reset();
  is_accepted_ = is_answered_ = has_messages_ = awaits_room_ = false;
}

// After an error, read() ends the connection once the last replies are in. Nothing may follow half a frame.
void Connection::write() {
  std::string& unsent = channel_->unsent();
  const ssize_t count = ::send(fd_.get(), unsent.data(), unsent.size(), MSG_NOSIGNAL);
  if (count >= 0) {
    unsent.erase(0, count);
    is_accepted_ = true;
  } else if (errno != EAGAIN) {
    shutdown(fd_.get(), SHUT_WR);
    unsent.clear();
  }
  if (std::exchange(awaits_room_, !unsent.empty()) != !unsent.empty())
    poller_.control(EPOLL_CTL_MOD, fd_.get(), awaits_room_ ? EPOLLIN | EPOLLOUT : EPOLLIN);
}

// Once only: the poller reports whatever is left.
void Connection::read(const Channel::Receiver& receiver) {
  const std::span<char> room = channel_->room();
  const ssize_t count = recv(fd_.get(), room.data(), room.size(), 0);
  if (count < 0 && errno == EAGAIN) return;
  if (count <= 0) return end(Channel::Verdict::fine);
  const Channel::Verdict verdict = channel_->take(count, [this, &receiver](std::string_view message) {
    pauses_ = failed_keys_ = 0;
    key_trouble_ = KeyTrouble::none;
    has_messages_ = true;
    is_answered_ = is_answered_ || !message.empty();
    receiver(message);
  });
  if (verdict != Channel::Verdict::fine) return end(verdict);
  if (!awaits_room_ && !channel_->unsent().empty()) write();
}

void Connection::end(Channel::Verdict verdict) {
  using Verdict = Channel::Verdict;
  if (!options_.credentials) {
    if (verdict == Verdict::other_mechanism) key_trouble_ = KeyTrouble::missing;
  } else if (verdict == Verdict::refused) {
    key_trouble_ = KeyTrouble::unknown;
  } else if (!has_messages_ && (channel_->is_greeted() || verdict == Verdict::other_mechanism)) {
    // A broker that has another key only hangs up, so each of those that are trusted gets its turn.
    const std::size_t keys = options_.credentials->trusted.size();
    key_ = (key_ + 1) % keys;
    if (++failed_keys_ < keys) return dial();
    key_trouble_ = KeyTrouble::suspected;
  }
  pause();
}

}  // namespace baton::detail

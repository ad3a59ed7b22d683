#pragma once

#include <sys/epoll.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "client/runtime/channel.h"
#include "common/base/time.h"
#include "common/net/address.h"
#include "common/system/posix.h"

namespace baton::detail {

// Where a connection's descriptor is watched, and the bit that then stands for it.
struct Poller {
  int epoll = -1;
  std::uint64_t bit = 0;

  void control(int operation, int fd, std::uint32_t events = EPOLLIN) const {
    epoll_event event{.events = events, .data = {.u64 = bit}};
    epoll_ctl(epoll, operation, fd, &event);
  }
};

// What all of a client's connections have in common.
struct ConnectionOptions {
  std::optional<Credentials> credentials;
  Duration longest_pause{};  // Between attempts to connect.
};

enum class KeyTrouble : std::uint8_t { none, missing, unknown, suspected };

// A DEALER to one numeric address. It never blocks, and connects again by itself.
class Connection {
 public:
  // With credentials, it tries the trusted keys in turn, starting at `first_key`.
  Connection(Address address, const ConnectionOptions& options, std::size_t first_key, Poller poller);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { replace_descriptor(-1); }

  // Fails while there is no connection, so that nothing stale piles up.
  bool send(std::string_view message);

  // Call it when the poller reports its bit.
  void receive(const Channel::Receiver& receiver);

  // Whether the last connection is known to have closed or been refused.
  [[nodiscard]] bool is_down() const { return !channel_; }

  [[nodiscard]] bool is_pausing() const { return !channel_ && fd_.get() >= 0; }
  [[nodiscard]] const Address& address() const { return address_; }

  // Whether the broker's host has accepted the connection, and the first answer has yet to come.
  [[nodiscard]] bool is_opening() const { return channel_ && is_accepted_ && !is_answered_; }

  // What the last handshake showed.
  [[nodiscard]] KeyTrouble key_trouble() const { return key_trouble_; }
  [[nodiscard]] std::size_t key_in_use() const { return key_; }

  // Why the last attempt failed on this machine, as an errno, or 0.
  [[nodiscard]] int local_error() const { return local_error_; }

 private:
  void dial();
  void pause();
  void replace_descriptor(int fd);
  void write();
  void read(const Channel::Receiver& receiver);
  void end(Channel::Verdict verdict);

  const Address address_;
  const ConnectionOptions& options_;
  const Poller poller_;
  FileDescriptor fd_;               // The socket, or between attempts, a timer.
  std::optional<Channel> channel_;  // Only with a socket.
  bool is_accepted_ = false;
  bool is_answered_ = false;
  bool has_messages_ = false;
  bool awaits_room_ = false;
  unsigned pauses_ = 0;
  std::size_t key_;
  std::size_t failed_keys_ = 0;
  KeyTrouble key_trouble_ = KeyTrouble::none;
  int local_error_ = 0;
};

}  // namespace baton::detail

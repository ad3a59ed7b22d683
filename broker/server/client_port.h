#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "broker/config/settings.h"
#include "broker/server/client_queues.h"
#include "broker/server/message_guard.h"
#include "common/net/sockets.h"

namespace baton::broker {

// The ROUTER socket that clients connect to. It never blocks, and it finds out which connections closed.
class ClientPort {
 public:
  struct Incoming {
    ConnectionId connection;
    zmq::message_t body;
    bool has_extra_parts = false;
  };

  static constexpr const char* one_part_rule = "a message must be one frame: use a DEALER, with no delimiter";

  ClientPort(zmq::context_t& context, const Settings& settings);
  ClientPort(const ClientPort&) = delete;
  ClientPort& operator=(const ClientPort&) = delete;
  ~ClientPort();

  // Appends what has arrived, up to a batch.
  void receive(std::vector<Incoming>& batch, std::size_t most_frames);

  // A frame for a client that is not reading is dropped. The protocol repeats whatever matters.
  void send(const ConnectionId& connection, std::string bytes);

  // For a frame that is small, or made of small ones. It goes through whatever large ones are waiting.
  void send_even_if_full(const ConnectionId& connection, std::string bytes);
  bool has_room_for_listing(const ConnectionId& connection) { return !queues_.is_full(connection); }
  void greet_all();

  void look_for_disconnects(Time now);
  std::vector<ConnectionId> take_disconnected() { return std::exchange(disconnected_, {}); }

  [[nodiscard]] Time deadline() const { return suspects_.empty() ? never : next_probe_; }
  void add_poll_items(std::vector<zmq::pollitem_t>& items);

  MessageGuard& guard() { return guard_; }

 private:
  void forget(const ConnectionId& connection);

  zmq::socket_t router_;
  zmq::socket_t monitor_;
  ClientQueues queues_;
  MessageGuard guard_;
  std::unordered_map<ConnectionId, int> descriptors_;
  std::set<std::pair<int, ConnectionId>> connections_by_descriptor_;
  std::map<int, Time> suspects_;  // Closed descriptors, and until when their connections are probed.
  Time next_probe_;
  std::vector<ConnectionId> disconnected_;
};

}  // namespace baton::broker

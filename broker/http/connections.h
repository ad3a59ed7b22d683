#pragma once

#include <functional>
#include <list>
#include <optional>

#include "common/address.h"
#include "common/posix.h"
#include "common/time.h"

namespace baton::broker::http {

// Throws std::system_error. It does not share its port.
FileDescriptor listening_socket(const Address& numeric);

// Carries one request and its response on each connection, and never blocks on any. httplib's own server
// gives each client a thread for as long as it likes, reads headers of any size, and refuses descriptors
// above 1,023, which a broker with many sessions has.
class Connections {
 public:
  // Gives the response to a request's head, or nothing if it should be asked again later.
  using Responder = std::function<std::optional<std::string>(std::string_view head, Time asked_at)>;

  Connections(FileDescriptor listener, Responder respond)
      : listener_(std::move(listener)), respond_(std::move(respond)) {}

  // Waits until there is something to do, or `wake` rings, and does it.
  void turn(const Doorbell& wake);

 private:
  enum class Stage : std::uint8_t { reading, answering, writing, closing, closed };
  struct Connection {
    FileDescriptor socket;
    Time since;  // In this stage.
    Stage stage = Stage::reading;
    std::string bytes;  // The request, then the response.
    std::size_t sent = 0;

    void enter(Stage next);
    void read();
    void write();
  };

  void advance(Connection& one, bool is_ready, bool asks_again);
  void accept_one();

  FileDescriptor listener_;
  Responder respond_;
  std::list<Connection> connections_;  // Oldest first.
  Time accept_from_;
  Time ask_again_at_;
};

}  // namespace baton::broker::http

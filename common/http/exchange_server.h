#pragma once

#include "common/http/http_server.h"

namespace baton {

// One request and its answer, which may come much later, or in pieces.
class HttpExchange {
 public:
  // It is valid until on_end is called.
  [[nodiscard]] HttpRequest request() const { return {connection_, method_, path_, {}}; }
  [[nodiscard]] const std::string& body() const { return body_; }
  [[nodiscard]] bool is_too_large() const { return is_too_large_; }

  // Whether its caller is still there, and has had no answer.
  [[nodiscard]] bool is_waiting() const { return connection_ != nullptr && !response_ && !has_hung_up_; }

  // For a handler that must not act on a request which its caller has given up.
  bool look_for_hang_up();

  // Each does nothing unless it is waiting. A stream's body is only its first piece.
  void respond(HttpResponse response);
  void begin_stream(HttpResponse head);

  void write(std::string_view piece);
  void end_stream();
  [[nodiscard]] std::size_t unsent_bytes() const { return unsent_.size(); }

  std::function<void()> on_drained;                // All that a stream was given has gone to the socket.
  std::function<void(bool was_delivered)> on_end;  // It is called once, and then both are forgotten.

 private:
  friend class ExchangeServer;

  void suspend();
  void resume();

  MHD_Connection* connection_ = nullptr;
  int hang_ups_ = -1;  // The server's epoll.
  std::string method_;
  std::string path_;
  std::string body_;
  std::size_t body_bytes_ = 0;
  std::optional<HttpResponse> response_;
  std::string unsent_;
  bool is_too_large_ = false;
  bool is_handled_ = false;
  bool is_stream_ = false;
  bool is_suspended_ = false;
  bool is_ending_ = false;
  bool has_hung_up_ = false;
};

// Serves HTTP or HTTPS with libmicrohttpd, within its owner's loop. A request that waits takes no thread,
// and the server notices if its caller hangs up.
class ExchangeServer {
 public:
  struct Options {
    Address numeric;
    std::string certificate;  // Both are PEM, or empty for plain HTTP.
    std::string key;
    std::size_t connections = 0;  // Past it, a new one takes the place of the one that has been idle longest.
    std::size_t body_bytes = 0;
  };
  using Handler = std::function<void(const std::shared_ptr<HttpExchange>&)>;

  // Throws std::system_error if it cannot listen, and std::invalid_argument if it cannot use the PEM.
  ExchangeServer(Options options, Handler handle);
  ExchangeServer(const ExchangeServer&) = delete;
  ExchangeServer& operator=(const ExchangeServer&) = delete;
  ~ExchangeServer();

  // When the descriptor is readable or the deadline has come, call notice_hang_ups(), give the answers that
  // are ready, and then call run().
  [[nodiscard]] int fd() const;
  [[nodiscard]] Time deadline() const;
  void notice_hang_ups();
  void run();

  [[nodiscard]] std::size_t connections() const;

 private:
  class Daemon;
  std::unique_ptr<Daemon> daemon_;
};

}  // namespace baton

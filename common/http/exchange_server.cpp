#include "common/http/exchange_server.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <array>
#include <charconv>
#include <list>

#include "common/http/microhttpd_parts.h"

namespace baton {
namespace {

constexpr std::size_t bytes_per_exchange = 16 << 10;  // Half of it is for the request's head.
constexpr unsigned seconds_until_idle = 75;           // Longer than a load balancer keeps a connection.
// A body that is too large is skipped, so that it can be answered.
constexpr std::size_t most_bytes_skipped = 1 << 20;
constexpr unsigned connections_in_transit = 64;

int socket_of(MHD_Connection* connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

}  // namespace

// The library stops watching a socket that is suspended.
void HttpExchange::suspend() {
  is_suspended_ = true;
  epoll_event event{.events = EPOLLRDHUP, .data = {.ptr = this}};
  epoll_ctl(hang_ups_, EPOLL_CTL_ADD, socket_of(connection_), &event);
  MHD_suspend_connection(connection_);
}

void HttpExchange::resume() {
  if (!std::exchange(is_suspended_, false)) return;
  epoll_ctl(hang_ups_, EPOLL_CTL_DEL, socket_of(connection_), nullptr);
  MHD_resume_connection(connection_);
}

bool HttpExchange::look_for_hang_up() {
  pollfd socket{.fd = socket_of(connection_), .events = POLLRDHUP};
  has_hung_up_ = poll(&socket, 1, 0) == 1;
  return has_hung_up_;
}

void HttpExchange::respond(HttpResponse response) {
  if (!is_waiting()) return;
  response_ = std::move(response);
  resume();
}

void HttpExchange::begin_stream(HttpResponse head) {
  if (!is_waiting()) return;
  is_stream_ = true;
  unsent_ = std::exchange(head.body, {});
  respond(std::move(head));
}

void HttpExchange::write(std::string_view piece) {
  unsent_ += piece;
  resume();
}

void HttpExchange::end_stream() {
  is_ending_ = true;
  resume();
}

class ExchangeServer::Daemon {
 public:
  Daemon(Options options, Handler handle)
      : options_(std::move(options)),
        handle_(std::move(handle)),
        listener_(listening_socket(options_.numeric)) {
    const bool has_tls = !options_.certificate.empty();
    std::array<MHD_OptionItem, 4> tls{{{MHD_OPTION_HTTPS_MEM_CERT, 0, options_.certificate.data()},
                                       {MHD_OPTION_HTTPS_MEM_KEY, 0, options_.key.data()},
                                       {MHD_OPTION_HTTPS_PRIORITIES, 0, priorities_.data()},
                                       {MHD_OPTION_END}}};
    daemon_ = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (has_tls ? MHD_USE_TLS : 0), 0, nullptr, nullptr,
        on_request, this, MHD_OPTION_LISTEN_SOCKET, listener_.get(), MHD_OPTION_NOTIFY_CONNECTION,
        on_connection, this, MHD_OPTION_NOTIFY_COMPLETED, on_completed, this, MHD_OPTION_CONNECTION_LIMIT,
        static_cast<unsigned>(options_.connections) + connections_in_transit,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, bytes_per_exchange, MHD_OPTION_CONNECTION_TIMEOUT,
        seconds_until_idle, MHD_OPTION_ARRAY, has_tls ? tls.data() : &tls.back(), MHD_OPTION_END);
    if (daemon_ == nullptr && has_tls)
      throw std::invalid_argument("they are not a certificate and its key in PEM, without a passphrase");
    if (daemon_ == nullptr) throw std::system_error(errno, std::generic_category());
    epoll_event event{.events = EPOLLIN};
    epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
              &event);
  }
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

  ~Daemon() {
    for (Connection& one : busy_) one.exchange->resume();
    MHD_quiesce_daemon(daemon_);  // Or the library would close the listener too.
    MHD_stop_daemon(daemon_);
  }

  [[nodiscard]] int fd() const { return epoll_.get(); }
  [[nodiscard]] std::size_t connections() const { return idle_.size() + busy_.size(); }

  [[nodiscard]] Time deadline() const {
    MHD_UNSIGNED_LONG_LONG wait = 0;
    return MHD_get_timeout(daemon_, &wait) == MHD_YES ? BootClock::now() + std::chrono::milliseconds(wait)
                                                      : never;
  }

  void notice_hang_ups() {
    std::array<epoll_event, 256> events{};
    const int count = epoll_wait(epoll_.get(), events.data(), events.size(), 0);
    for (int index = 0; index < count; ++index) {
      if (auto* exchange = static_cast<HttpExchange*>(events.at(index).data.ptr)) {
        exchange->has_hung_up_ = true;
        exchange->resume();
      }
    }
  }

  void run() { MHD_run(daemon_); }

 private:
  struct Connection {
    MHD_Connection* handle;
    std::list<Connection>* list;
    std::list<Connection>::iterator place;
    std::shared_ptr<HttpExchange> exchange;

    void move_to(std::list<Connection>& to) { to.splice(to.end(), *std::exchange(list, &to), place); }
  };

  static Connection& connection_of(MHD_Connection* handle) {
    return *static_cast<Connection*>(
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
  }

  static void on_connection(void* self, MHD_Connection* handle, void** state,
                            MHD_ConnectionNotificationCode what) {
    Daemon& daemon = *static_cast<Daemon*>(self);
    if (what == MHD_CONNECTION_NOTIFY_CLOSED) {
      const Connection& closed = *static_cast<Connection*>(*state);
      closed.list->erase(closed.place);
      return;
    }
    // Shutting a socket down makes the library close it as if its client had left.
    if (daemon.connections() >= daemon.options_.connections && !daemon.idle_.empty()) {
      shutdown(socket_of(daemon.idle_.front().handle), SHUT_RDWR);
      daemon.idle_.front().move_to(daemon.displaced_);
    }
    const auto place = daemon.idle_.insert(daemon.idle_.end(), {handle, &daemon.idle_});
    place->place = place;
    *state = &*place;
  }

  static void on_completed(void* self, MHD_Connection* handle, void** /*state*/,
                           MHD_RequestTerminationCode how) {
    Daemon& daemon = *static_cast<Daemon*>(self);
    Connection& one = connection_of(handle);
    const std::shared_ptr<HttpExchange> exchange = std::move(one.exchange);
    if (!exchange) return;
    if (one.list != &daemon.displaced_) one.move_to(daemon.idle_);
    exchange->connection_ = nullptr;
    exchange->on_drained = nullptr;
    if (const auto on_end = std::exchange(exchange->on_end, nullptr))
      on_end(how == MHD_REQUEST_TERMINATED_COMPLETED_OK);
  }

  static ssize_t on_stream(void* state, std::uint64_t /*position*/, char* into, std::size_t room) {
    HttpExchange& exchange = *static_cast<HttpExchange*>(state);
    if (exchange.has_hung_up_) return MHD_CONTENT_READER_END_WITH_ERROR;
    if (exchange.unsent_.empty() && exchange.on_drained) exchange.on_drained();
    const std::size_t size = exchange.unsent_.copy(into, room);
    exchange.unsent_.erase(0, size);
    if (size == 0 && exchange.is_ending_) return MHD_CONTENT_READER_END_OF_STREAM;
    if (size == 0 && !exchange.is_suspended_) exchange.suspend();
    return static_cast<ssize_t>(size);
  }

  // It is called for the head, for each piece of the body, for the end, and again after each resume.
  static MHD_Result on_request(void* self, MHD_Connection* handle, const char* path, const char* method,
                               const char* /*version*/, const char* piece, std::size_t* piece_size,
                               void** /*state*/) {
    Daemon& daemon = *static_cast<Daemon*>(self);
    Connection& one = connection_of(handle);
    if (one.list == &daemon.displaced_) return MHD_NO;
    if (!one.exchange) {
      one.exchange = daemon.begin(handle, method, path);
      return one.exchange->is_too_large_ ? daemon.finish(one) : MHD_YES;
    }
    if (*piece_size == 0) return daemon.finish(one);
    HttpExchange& exchange = *one.exchange;
    const std::size_t size = std::exchange(*piece_size, 0);
    exchange.body_bytes_ += size;
    exchange.is_too_large_ = exchange.body_bytes_ > daemon.options_.body_bytes;
    if (!exchange.is_too_large_) exchange.body_.append(piece, size);
    return exchange.body_bytes_ <= most_bytes_skipped ? MHD_YES : MHD_NO;
  }

  std::shared_ptr<HttpExchange> begin(MHD_Connection* handle, const char* method, const char* path) const {
    auto exchange = std::make_shared<HttpExchange>();
    exchange->connection_ = handle;
    exchange->hang_ups_ = epoll_.get();
    exchange->method_ = method;
    exchange->path_ = path;
    const std::string_view length = exchange->request().header("Content-Length");
    std::size_t bytes = 0;
    std::from_chars(length.data(), length.data() + length.size(), bytes);
    exchange->is_too_large_ = bytes > most_bytes_skipped;
    return exchange;
  }

  MHD_Result finish(Connection& one) {
    HttpExchange& exchange = *one.exchange;
    if (!std::exchange(exchange.is_handled_, true)) {
      one.move_to(busy_);
      handle_(one.exchange);
    }
    if (exchange.has_hung_up_) return MHD_NO;
    if (!exchange.response_) {
      if (!exchange.is_suspended_) exchange.suspend();
      return MHD_YES;
    }
    if (!exchange.is_stream_) {
      one.move_to(idle_);  // Or callers that never read could keep everyone else out.
      return queue_response(one.handle, std::move(*exchange.response_));
    }
    MHD_Response* stream =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 4096, on_stream, &exchange, nullptr);
    return queue_response(one.handle, stream, std::move(*exchange.response_));
  }

  Options options_;
  std::string priorities_ = "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1";
  Handler handle_;
  FileDescriptor listener_;
  FileDescriptor epoll_{epoll_create1(EPOLL_CLOEXEC), "cannot create an epoll"};
  std::list<Connection>
      idle_;  // With those that are sending a request or reading an answer. The oldest is first.
  std::list<Connection> busy_;
  std::list<Connection> displaced_;
  MHD_Daemon* daemon_ = nullptr;
};

ExchangeServer::ExchangeServer(Options options, Handler handle)
    : daemon_(std::make_unique<Daemon>(std::move(options), std::move(handle))) {}
ExchangeServer::~ExchangeServer() = default;

int ExchangeServer::fd() const { return daemon_->fd(); }
Time ExchangeServer::deadline() const { return daemon_->deadline(); }
void ExchangeServer::notice_hang_ups() { daemon_->notice_hang_ups(); }
void ExchangeServer::run() { daemon_->run(); }
std::size_t ExchangeServer::connections() const { return daemon_->connections(); }

}  // namespace baton

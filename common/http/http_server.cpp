#include "common/http/http_server.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <list>
#include <system_error>
#include <thread>

#include "common/http/microhttpd_parts.h"
#include "common/system/clock.h"

namespace baton {
namespace {

constexpr std::size_t bytes_per_connection = 32 * 1024;  // Half of it is for the request's head.
constexpr unsigned idle_seconds = 10;
constexpr Duration ask_again_after = std::chrono::milliseconds(250);

// The library accepts several connections before those that they displace have closed.
constexpr unsigned spare_connections = 16;

std::string_view value_in(MHD_Connection* connection, MHD_ValueKind kind, std::string_view name) {
  const char* value = nullptr;
  std::size_t size = 0;
  MHD_lookup_connection_value_n(connection, kind, name.data(), name.size(), &value, &size);
  return value != nullptr ? std::string_view(value, size) : std::string_view();
}

}  // namespace

std::string_view HttpRequest::header(std::string_view name) const {
  return value_in(connection_, MHD_HEADER_KIND, name);
}

std::string_view HttpRequest::parameter(std::string_view name) const {
  return value_in(connection_, MHD_GET_ARGUMENT_KIND, name);
}

class HttpServer::Daemon {
 public:
  Daemon(const Address& numeric, std::size_t connection_limit, const Doorbell& news, Responder respond)
      : limit_(connection_limit),
        news_(news),
        respond_(std::move(respond)),
        listener_(listening_socket(numeric)),
        daemon_(MHD_start_daemon(
            MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, nullptr, nullptr, on_request, this,
            MHD_OPTION_LISTEN_SOCKET, listener_.get(), MHD_OPTION_NOTIFY_CONNECTION, on_connection, this,
            MHD_OPTION_CONNECTION_LIMIT, static_cast<unsigned>(limit_) + spare_connections,
            MHD_OPTION_CONNECTION_MEMORY_LIMIT, bytes_per_connection, MHD_OPTION_CONNECTION_TIMEOUT,
            idle_seconds, MHD_OPTION_END)) {
    if (daemon_ == nullptr) throw std::system_error(errno, std::generic_category());
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

  ~Daemon() {
    thread_.request_stop();
    news_.ring();
    thread_.join();
    resume_all();
    MHD_quiesce_daemon(daemon_);  // Or the library would close the listener too.
    MHD_stop_daemon(daemon_);
  }

 private:
  struct Connection {
    MHD_Connection* handle;
    std::list<Connection>::iterator place;
    Time asked_at = never;
    bool is_suspended = false;
    bool is_displaced = false;
  };

  void run(const std::stop_token& stop) {
    const int events = MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    while (!stop.stop_requested()) {
      Time deadline = resume_at_;
      if (MHD_UNSIGNED_LONG_LONG wait = 0; MHD_get_timeout(daemon_, &wait) == MHD_YES)
        deadline = std::min<Time>(deadline, BootClock::now() + std::chrono::milliseconds(wait));
      std::array<pollfd, 2> polled{{{news_.fd(), POLLIN, 0}, {events, POLLIN, 0}}};
      poll(polled.data(), polled.size(), poll_timeout(deadline, BootClock::now()));
      if (polled[0].revents != 0) news_.clear();
      if (polled[0].revents != 0 || resume_at_ <= BootClock::now()) resume_all();
      MHD_run(daemon_);
    }
  }

  void resume_all() {
    resume_at_ = never;
    for (Connection& one : connections_) {
      if (std::exchange(one.is_suspended, false)) MHD_resume_connection(one.handle);
    }
  }

  // Shutting a socket down makes the library close it as if its client had left.
  void displace_one() {
    const auto is_idle = [](const Connection& one) { return !one.is_displaced && one.asked_at == never; };
    auto victim = std::ranges::find_if(connections_, is_idle);
    if (victim == connections_.end())
      victim = std::ranges::find(connections_, false, &Connection::is_displaced);
    victim->is_displaced = true;
    ++displaced_;
    shutdown(MHD_get_connection_info(victim->handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
             SHUT_RDWR);
    if (victim->is_suspended) resume_at_ = Time{};
  }

  static void on_connection(void* self, MHD_Connection* handle, void** state,
                            MHD_ConnectionNotificationCode what) {
    Daemon& daemon = *static_cast<Daemon*>(self);
    if (what == MHD_CONNECTION_NOTIFY_CLOSED) {
      const Connection& closed = *static_cast<Connection*>(*state);
      daemon.displaced_ -= closed.is_displaced ? 1 : 0;
      daemon.connections_.erase(closed.place);
      return;
    }
    if (daemon.connections_.size() - daemon.displaced_ >= daemon.limit_) daemon.displace_one();
    const auto place = daemon.connections_.insert(daemon.connections_.end(), {handle});
    place->place = place;
    *state = &*place;
  }

  static MHD_Result on_request(void* self, MHD_Connection* handle, const char* path, const char* method,
                               const char* /*version*/, const char* /*body*/, std::size_t* /*body_size*/,
                               void** /*state*/) {
    Daemon& daemon = *static_cast<Daemon*>(self);
    Connection& one = *static_cast<Connection*>(
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context);
    if (one.is_displaced) return MHD_NO;
    one.asked_at = std::min(one.asked_at, BootClock::now());
    if (std::optional<HttpResponse> response = daemon.respond_({handle, method, path, one.asked_at})) {
      one.asked_at = never;
      return queue_response(handle, std::move(*response));
    }
    one.is_suspended = true;
    MHD_suspend_connection(handle);
    daemon.resume_at_ = std::min(daemon.resume_at_, BootClock::now() + ask_again_after);
    return MHD_YES;
  }

  std::size_t limit_;
  const Doorbell& news_;
  Responder respond_;
  FileDescriptor listener_;
  std::list<Connection> connections_;  // The oldest is first.
  std::size_t displaced_ = 0;
  Time resume_at_ = never;
  MHD_Daemon* daemon_;
  std::jthread thread_;
};

HttpServer::HttpServer(const Address& numeric, std::size_t connection_limit, const Doorbell& news,
                       Responder respond)
    : daemon_(std::make_unique<Daemon>(numeric, connection_limit, news, std::move(respond))) {}

HttpServer::~HttpServer() = default;

}  // namespace baton

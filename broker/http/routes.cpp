#include "broker/http/routes.h"

#include <fmt/core.h>
#include <httplib.h>

#include "broker/http/api.h"
#include "broker/http/gate.h"
#include "broker/http/metrics.h"
#include "broker/http/page_files.h"
#include "common/limits.h"
#include "common/text.h"

namespace baton::broker::http {
namespace {

constexpr Duration vitals_patience = std::chrono::seconds(2);
constexpr Duration scan_patience = std::chrono::seconds(30);

struct Reply {
  int status = 200;
  std::string body;
  const char* type = "text/plain; charset=utf-8";
};

const char* type_of(std::string_view path) {
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
  return path.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

// Lets httplib read a request from memory, and write its response there.
struct MemoryStream final : httplib::Stream {
  std::string_view input;
  std::string output;

  // NOLINTBEGIN(modernize-use-override): which of these are virtual depends on httplib's version.
  [[nodiscard]] bool is_readable() const { return true; }
  [[nodiscard]] bool is_writable() const { return true; }
  [[nodiscard]] bool wait_readable() const { return true; }
  [[nodiscard]] bool wait_writable() const { return true; }
  [[nodiscard]] time_t duration() const { return 0; }
  ssize_t read(char* into, size_t size) {
    size = input.copy(into, size);
    input.remove_prefix(size);
    return static_cast<ssize_t>(size);
  }
  ssize_t write(const char* from, size_t size) {
    output.append(from, size);
    return static_cast<ssize_t>(size);
  }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
  [[nodiscard]] socket_t socket() const { return 0; }
  // NOLINTEND(modernize-use-override)
};

// Ranges would let a small request cost much memory, and httplib parses them with a regular expression
// that can overflow the stack. So it sees that header under another name.
std::string without_ranges(std::string_view head) {
  constexpr std::string_view header = "\nrange:";
  const std::string lowered = lower_case(head);
  std::string result(head);
  for (auto at = lowered.find(header); at != std::string::npos; at = lowered.find(header, at + 1))
    result[at + 1] = 'x';
  return result;
}

class Routes final : httplib::Server {
 public:
  Routes(Site site, Lookout& lookout) : site_(std::move(site)), lookout_(lookout) {
    set_default_headers({{"Content-Security-Policy",
                          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
                          "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                          "require-trusted-types-for 'script'"},
                         {"Cross-Origin-Resource-Policy", "same-origin"},
                         {"X-Content-Type-Options", "nosniff"},
                         {"Cache-Control", "no-store"}});
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      const std::optional<Reply> reply = route(request);
      is_pending_ = !reply;
      if (reply) fill(response, *reply);
      return HandlerResponse::Handled;
    });
  }

  std::optional<std::string> respond(std::string_view head, Time asked_at) {
    const std::string input = without_ranges(head);
    MemoryStream stream;
    stream.input = input;
    asked_at_ = asked_at;
    is_pending_ = false;
    process(stream, [](httplib::Request& request) {
      // Compression would let a small request cost much time.
      request.headers.erase("Accept-Encoding");
    });
    return is_pending_ ? std::nullopt : std::optional(std::move(stream.output));
  }

 private:
  // Newer versions of httplib also take both ends' addresses.
  void process(MemoryStream& stream, const auto& prepare) {
    bool closed = false;
    if constexpr (requires { this->process_request(stream, true, closed, prepare); }) {
      process_request(stream, true, closed, prepare);
    } else {
      process_request(stream, "", 0, "", 0, true, closed, prepare);
    }
  }

  static void fill(httplib::Response& response, const Reply& reply) {
    response.status = reply.status;
    response.set_content(reply.body, reply.type);
    if (reply.status == 401)
      response.set_header("WWW-Authenticate", R"(Basic realm="Baton", charset="UTF-8")");
    if (reply.status == 405) response.set_header("Allow", "GET, HEAD");
  }

  std::optional<Reply> route(const httplib::Request& request) {
    const std::string& path = request.path;
    if (const std::string host = request.get_header_value("Host"); !is_known_host(host, site_.hosts)) {
      return Reply{403, fmt::format("this broker does not answer to the name {}: add it to --http-hosts\n",
                                    baton::quoted(host))};
    }
    if (request.method != "GET" && request.method != "HEAD") return Reply{405, "this site is read-only\n"};
    if (path == "/healthz" || path == "/readyz") return from_vitals(path);
    if (!site_.password.empty() && !has_password(request.get_header_value("Authorization"), site_.password)) {
      return Reply{401, "give the broker's HTTP password, with any user name\n"};
    }
    if (path == "/metrics") return from_vitals(path);
    const std::string_view file = page_file(path == "/" ? "/index.html" : path);
    if (file.empty() && path != "/api/vitals" && path != "/api/locks") {
      return Reply{404, "there is no such page: try /, /metrics, /healthz or /readyz\n"};
    }
    if (!site_.shows_names) {
      return Reply{403,
                   "this broker has keys, and the dashboard shows every name: give batond "
                   "--http-password-file\n"};
    }
    if (!file.empty()) return Reply{200, std::string(file), type_of(path)};
    return path == "/api/vitals" ? from_vitals(path) : locks(unescaped(request.get_param_value("filter")));
  }

  std::optional<Reply> from_vitals(std::string_view path) {
    const std::shared_ptr<const Vitals> vitals = lookout_.vitals(asked_at_);
    if (!vitals) return pending(vitals_patience);
    if (path == "/healthz") return Reply{200, "ok\n"};
    if (path == "/metrics")
      return Reply{200, metrics_text(*vitals), "text/plain; version=0.0.4; charset=utf-8"};
    if (path != "/readyz") return Reply{200, vitals_json(*vitals, site_.broker_address), "application/json"};
    if (!vitals->unready.empty()) return Reply{503, std::string(vitals->unready) + '\n'};
    return Reply{200, vitals->report.primary ? "primary\n" : "standby\n"};
  }

  std::optional<Reply> locks(const std::string& filter) {
    if (filter.size() > limits::name_bytes) {
      return Reply{400, fmt::format("a filter may have {} bytes\n", limits::name_bytes)};
    }
    if (!lookout_.has_room_for(filter)) return Reply{503, "too many searches are running: try again\n"};
    const std::shared_ptr<const LockList> list = lookout_.locks(filter, asked_at_);
    return list ? Reply{200, locks_json(*list), "application/json"} : pending(scan_patience);
  }

  [[nodiscard]] std::optional<Reply> pending(Duration patience) const {
    if (BootClock::now() < asked_at_ + patience) return std::nullopt;
    return Reply{503, fmt::format("the broker has not answered in {}\n", format_duration(patience))};
  }

  Site site_;
  Lookout& lookout_;
  Time asked_at_;
  bool is_pending_ = false;
};

}  // namespace

Connections::Responder make_responder(Site site, Lookout& lookout) {
  return [routes = std::make_shared<Routes>(std::move(site), lookout)](std::string_view head, Time asked_at) {
    return routes->respond(head, asked_at);
  };
}

}  // namespace baton::broker::http

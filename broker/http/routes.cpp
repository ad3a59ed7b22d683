#include "broker/http/routes.h"

#include <fmt/core.h>

#include "broker/http/api.h"
#include "broker/http/gate.h"
#include "broker/http/metrics.h"
#include "broker/http/page_files.h"
#include "common/base/text.h"

namespace baton::broker::http {
namespace {

constexpr Duration vitals_patience = std::chrono::seconds(2);
constexpr Duration scan_patience = std::chrono::seconds(30);
constexpr std::array<std::string_view, 4> api_paths{"/api/vitals", "/api/locks", "/api/lock", "/api/history"};

const char* type_of(std::string_view path) {
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
  return path.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

class Routes {
 public:
  Routes(Site site, ViewExchange& views, HistoryExchange& history)
      : site_(std::move(site)), views_(views), history_(history) {}

  std::optional<HttpResponse> operator()(const HttpRequest& request) {
    asked_at_ = request.asked_at;
    std::optional<HttpResponse> response = route(request);
    if (response) add_policy(*response);
    return response;
  }

 private:
  std::optional<HttpResponse> route(const HttpRequest& request) {
    const std::string_view path = request.path;
    if (std::optional<HttpResponse> refusal = refusal_of(request, site_)) return refusal;
    if (path == "/healthz" || path == "/readyz" || path == "/metrics") return from_vitals(path);
    const std::string_view file = page_file(path == "/"       ? "/index.html"
                                            : path == "/lock" ? "/lock.html"
                                                              : path);
    if (file.empty() && std::ranges::count(api_paths, path) == 0) {
      return HttpResponse{404, "there is no such page: try /, /metrics, /healthz or /readyz\n"};
    }
    if (!site_.shows_names) {
      return HttpResponse{403,
                          "this broker has keys, and the dashboard shows every name: give batond "
                          "--http-password-file\n"};
    }
    if (!file.empty()) return HttpResponse{200, std::string(file), type_of(path)};
    if (path == "/api/vitals") return from_vitals(path);
    try {
      if (path == "/api/history") return history(query_for_history(request));
      return locks(path == "/api/locks" ? query_for_all_locks(request) : query_for_one_lock(request));
    } catch (const std::invalid_argument& mistake) {
      return HttpResponse{400, fmt::format("{}\n", mistake.what())};
    }
  }

  std::optional<HttpResponse> from_vitals(std::string_view path) {
    const std::shared_ptr<const Vitals> vitals = views_.vitals(asked_at_);
    if (!vitals) return pending(vitals_patience);
    if (path == "/healthz") return HttpResponse{200, "ok\n"};
    if (path == "/metrics") return HttpResponse{200, metrics_text(*vitals), metrics_type};
    if (path != "/readyz") return HttpResponse{200, vitals_json(*vitals, site_), "application/json"};
    if (vitals->unready) return HttpResponse{503, *vitals->unready + '\n'};
    return HttpResponse{200, vitals->report.primary ? "primary\n" : "standby\n"};
  }

  std::optional<HttpResponse> locks(const LockQuery& query) {
    if (!views_.has_room_for(query)) return HttpResponse{503, "too many searches are running: try again\n"};
    const std::shared_ptr<const LockList> list = views_.locks(query, asked_at_);
    return list ? HttpResponse{200, locks_json(*list), "application/json"} : pending(scan_patience);
  }

  std::optional<HttpResponse> history(const HistoryQuery& query) {
    const std::shared_ptr<const HistoryThread::Answer> answer = history_.page(query, asked_at_);
    if (!answer) return pending(scan_patience);
    if (const auto* refusal = std::get_if<Refusal>(answer.get()))
      return HttpResponse{503, refusal->text + '\n'};
    return HttpResponse{200, history_json(std::get<wire::HistoryPage>(*answer), query), "application/json"};
  }

  [[nodiscard]] std::optional<HttpResponse> pending(Duration patience) const {
    if (BootClock::now() < asked_at_ + patience) return std::nullopt;
    return HttpResponse{503, fmt::format("the broker has not answered in {}\n", format_duration(patience))};
  }

  Site site_;
  ViewExchange& views_;
  HistoryExchange& history_;
  Time asked_at_;
};

}  // namespace

HttpServer::Responder make_responder(Site site, ViewExchange& views, HistoryExchange& history) {
  return Routes(std::move(site), views, history);
}

}  // namespace baton::broker::http

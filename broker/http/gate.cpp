#include "broker/http/gate.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sodium.h>

#include <algorithm>
#include <array>

#include "common/base/text.h"

namespace baton::broker::http {
namespace {

// The port is not checked, since a tunnel or a proxy changes it.
std::string bare_host(std::string_view host) {
  if (const std::size_t colon = host.find_last_not_of("0123456789");
      colon != std::string_view::npos && host[colon] == ':') {
    host = host.substr(0, colon);
  }
  if (host.ends_with('.')) host.remove_suffix(1);
  return lower_case(host);
}

bool is_numeric_host(const std::string& host) {
  in6_addr number{};
  if (host.starts_with('[') && host.ends_with(']')) {
    return inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &number) == 1;
  }
  return inet_pton(AF_INET, host.c_str(), &number) == 1;
}

auto digest_of(std::string_view text) {
  std::array<unsigned char, crypto_hash_sha256_BYTES> digest{};
  crypto_hash_sha256(digest.data(), reinterpret_cast<const unsigned char*>(text.data()), text.size());
  return digest;
}

}  // namespace

bool is_known_host(std::string_view host_header, const std::vector<std::string>& hosts) {
  if (host_header.empty()) return true;  // A load balancer's probe. A browser always sends one.
  const std::string host = bare_host(host_header);
  return host == "localhost" || is_numeric_host(host) ||
         std::any_of(hosts.begin(), hosts.end(), [&host](const auto& one) { return bare_host(one) == host; });
}

bool has_password(std::string_view authorization_header, std::string_view password) {
  constexpr std::string_view scheme = "basic ";
  if (lower_case(authorization_header.substr(0, scheme.size())) != scheme) return false;
  const std::string_view encoded = trim(authorization_header.substr(scheme.size()));
  std::string decoded(encoded.size(), '\0');
  std::size_t size = 0;
  if (encoded.empty() ||
      sodium_base642bin(reinterpret_cast<unsigned char*>(decoded.data()), decoded.size(), encoded.data(),
                        encoded.size(), nullptr, &size, nullptr, sodium_base64_VARIANT_ORIGINAL) != 0) {
    return false;
  }
  decoded.resize(size);
  const std::size_t colon = decoded.find(':');
  if (colon == std::string::npos) return false;
  const auto given = digest_of(std::string_view(decoded).substr(colon + 1));
  return sodium_memcmp(given.data(), digest_of(password).data(), given.size()) == 0;
}

std::optional<HttpResponse> refusal_of(const HttpRequest& request, const Site& site) {
  if (const std::string_view host = request.header("Host"); !is_known_host(host, site.hosts)) {
    return HttpResponse{403,
                        fmt::format("this broker does not answer to the name {}: add it to --http-hosts\n",
                                    baton::quoted(host))};
  }
  if (request.method != "GET" && request.method != "HEAD")
    return HttpResponse{405, "this site is read-only\n"};
  if (request.path == "/healthz" || request.path == "/readyz" || site.password.empty() ||
      has_password(request.header("Authorization"), site.password)) {
    return std::nullopt;
  }
  return HttpResponse{401, "give the broker's HTTP password, with any user name\n"};
}

void add_policy(HttpResponse& response) {
  response.headers = {{"Content-Security-Policy",
                       "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
                       "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                       "require-trusted-types-for 'script'"},
                      {"Cross-Origin-Resource-Policy", "same-origin"},
                      {"X-Content-Type-Options", "nosniff"},
                      {"Cache-Control", "no-store"}};
  if (response.status == 401)
    response.headers.emplace_back("WWW-Authenticate", R"(Basic realm="Baton", charset="UTF-8")");
  if (response.status == 405) response.headers.emplace_back("Allow", "GET, HEAD");
}

}  // namespace baton::broker::http

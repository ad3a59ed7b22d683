#include "broker/http/gate.h"

#include <arpa/inet.h>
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

}  // namespace baton::broker::http

// Who may ask.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/http/http_server.h"

namespace baton::broker::http {

// It is low because the lock clients need the descriptors.
inline constexpr std::size_t connection_limit = 32;

struct Site {
  std::string broker_address;
  std::string password;            // Empty for none.
  std::vector<std::string> hosts;  // Names that it answers to, besides localhost.
  bool shows_names = true;         // Without it, there are only metrics and health.
  bool has_keys = false;
  Address address;  // Where the site itself is served.
};

// Refuses an unknown host, a method that would write, and anything but a probe of health without the
// password.
std::optional<HttpResponse> refusal_of(const HttpRequest& request, const Site& site);

// Adds the headers that every response carries.
void add_policy(HttpResponse& response);

// A site can point its own name at this machine, and then read the answers through a visitor's browser. It
// cannot do that with a number or with localhost, so only other names must be among `hosts`.
bool is_known_host(std::string_view host_header, const std::vector<std::string>& hosts);

// Basic authentication, with any user name. Its time says nothing about the password.
bool has_password(std::string_view authorization_header, std::string_view password);

}  // namespace baton::broker::http

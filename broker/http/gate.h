// Who may ask.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace baton::broker::http {

// A site can point its own name at this machine, and then read the answers through a visitor's browser. It
// cannot do that with a number or with localhost, so only other names must be among `hosts`.
bool is_known_host(std::string_view host_header, const std::vector<std::string>& hosts);

// Basic authentication, with any user name. Its time says nothing about the password.
bool has_password(std::string_view authorization_header, std::string_view password);

}  // namespace baton::broker::http

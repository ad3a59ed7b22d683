#include "broker/gateway/door.h"

#include "broker/config/key_tables.h"
#include "broker/gateway/problems.h"
#include "broker/http/gate.h"
#include "common/base/text.h"

namespace baton::gateway {

void Door::refuse_browsers(const HttpRequest& request) const {
  // "none" is an address that the user typed.
  const std::string_view site = request.header("Sec-Fetch-Site");
  if (!request.header("Origin").empty() || (!site.empty() && site != "none"))
    throw Rejection{403, "not_permitted", "web pages may not use this gateway: ask it from a server"};
  // A page can point its own name at this machine. That gains it nothing where a token is needed.
  if (const std::string_view host = request.header("Host");
      !needs_token_ && !broker::http::is_known_host(host, hosts_))
    throw Rejection{403, "not_permitted",
                    "this gateway does not answer to the name " + quoted(host) + ": add it to --http-hosts"};
  // An old browser sends no Origin with a form, and only this type lets a form's body pass for JSON.
  if (lower_case(trim(request.header("Content-Type"))).starts_with("text/plain") && request.method == "POST")
    throw Rejection{400, "invalid_argument",
                    "a web form could send text/plain: send the body as application/json"};
}

broker::Access Door::access_of(const HttpRequest& request) const {
  if (!needs_token_) return {};
  constexpr std::string_view scheme = "bearer ";
  const std::string_view header = request.header("Authorization");
  if (lower_case(header.substr(0, scheme.size())) != scheme)
    throw Rejection{401, "not_permitted",
                    "send one of this gateway's tokens, as Authorization: Bearer TOKEN"};
  const auto found = tokens_.find(broker::digest_of_token(trim(header.substr(scheme.size()))));
  if (found == tokens_.end()) throw Rejection{401, "not_permitted", "this gateway does not know that token"};
  return found->second;
}

void Door::replace(broker::AllowedKeys tokens) {
  tokens_ = std::move(tokens);
  needs_token_ = needs_token_ || !tokens_.empty();
}

}  // namespace baton::gateway

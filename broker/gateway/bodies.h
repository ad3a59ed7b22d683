#pragma once

#include <nlohmann/json.hpp>

#include "client/core/claim.h"
#include "client/src/named_options.h"
#include "common/http/http_server.h"

namespace baton::gateway {

using Json = nlohmann::ordered_json;

// A request's JSON object, as options. A number stands for seconds wherever a duration is wanted.
class Body : public detail::NamedOptions {
 public:
  // Throws ErrorCode::invalid_argument.
  explicit Body(std::string_view text);
  Body(const Body&) = delete;
  Body& operator=(const Body&) = delete;

 private:
  std::vector<std::pair<std::string, std::string>> members_;
};

// What the body of an acquire asks for.
client::ClaimSpec spec_in(Body& body);

HttpResponse json_response(const Json& value);

}  // namespace baton::gateway

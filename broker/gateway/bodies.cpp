#include "broker/gateway/bodies.h"

#include "client/src/arguments.h"
#include "common/base/text.h"

namespace baton::gateway {

Body::Body(std::string_view text) {
  // Nesting is refused while it is being read, so that no depth can exhaust the stack.
  const auto keep_flat = [](int depth, Json::parse_event_t event, const Json& /*value*/) {
    if (depth > 0 &&
        (event == Json::parse_event_t::object_start || event == Json::parse_event_t::array_start))
      detail::refuse_if("each member of the body must be a string, a number, true or false");
    return true;
  };
  const Json object = Json::parse(text, keep_flat, /*allow_exceptions=*/false);
  if (!object.is_object())
    detail::refuse_if(R"(the body must be a JSON object in UTF-8, such as {"name": "backup"})");
  for (const auto& [name, value] : object.items()) {
    if (!value.is_null())
      members_.emplace_back(name, value.is_string() ? value.get<std::string>() : value.dump());
  }
  for (const auto& [name, value] : members_) add(name, value);
}

// Names and labels are anyone's bytes. ASCII is safe on a terminal, and broken UTF-8 becomes U+FFFD.
HttpResponse json_response(const Json& value) {
  return {200, value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n',
          "application/json"};
}

}  // namespace baton::gateway

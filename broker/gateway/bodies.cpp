#include "broker/gateway/bodies.h"

#include "client/src/arguments.h"
#include "client/src/job_arguments.h"
#include "common/base/text.h"

namespace baton::gateway {
namespace {

constexpr Duration default_ttl = std::chrono::seconds(30);
constexpr Duration longest_wait = std::chrono::hours(24);

}  // namespace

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

client::ClaimSpec spec_in(Body& body) {
  const std::string name = body.required("name");
  const std::string label = body.text("label").value_or("");
  for (const char* option : {"owner", "once", "once_per", "remember"}) {
    if (body.text(option))
      detail::refuse_if(quoted(option) +
                        " needs a session, and a gateway's holds have none: use baton run, or a library");
  }
  AcquireOptions options = detail::acquire_options_in(body);
  body.require_all_taken();
  if (!options.ttl) options.ttl = default_ttl;
  if (!options.timeout) options.timeout = Duration{};
  if (options.timeout->get() > longest_wait)
    detail::refuse_if("timeout: a request may wait for " + format_span(longest_wait) + " at most");
  client::ClaimSpec spec = detail::spec_for(name, options);
  spec.detached = true;
  if (!label.empty()) detail::job_terms_in(spec.terms).label = label;
  return spec;
}

// Names and labels are anyone's bytes. ASCII is safe on a terminal, and broken UTF-8 becomes U+FFFD.
HttpResponse json_response(const Json& value) {
  return {200, value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n',
          "application/json"};
}

}  // namespace baton::gateway

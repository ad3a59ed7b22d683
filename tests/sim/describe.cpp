#include "tests/sim/describe.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <memory>

#include "common/base/text.h"

namespace baton::sim {
namespace {

std::string short_name(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> full(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  const std::string_view name = full.get();
  return std::string(name.substr(name.rfind(':') + 1));
}

void add_field(std::string& text, std::string_view& names, const std::string& value) {
  const std::string_view name = names.substr(0, names.find(','));
  names.remove_prefix(std::min(names.size(), name.size() + 2));
  if (!value.empty()) text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
}

// Empty for a zero.
template <class Value>
std::string text_of(const Value& value) {
  if constexpr (std::is_same_v<Value, wire::Parcel>) {
    return fmt::format("{}:{}B", value.client, value.frame.size());
  } else if constexpr (requires { value.fields(); }) {
    std::string text;
    std::string_view names = Value::field_names;
    std::apply([&](const auto&... field) { (add_field(text, names, text_of(field)), ...); }, value.fields());
    if constexpr (requires { Value::kind; }) return short_name(typeid(Value)) + "{" + text + "}";
    return text.empty() ? "" : "{" + text + "}";
  } else if constexpr (requires { value.index(); }) {
    return std::visit([](const auto& one) { return text_of(one); }, value);
  } else if constexpr (std::is_same_v<Value, std::string>) {
    return value.empty() ? "" : quoted(value);
  } else if constexpr (requires { value.begin(); }) {
    std::string text;
    for (const auto& item : value) text += (text.empty() ? "" : " ") + text_of(item);
    return text.empty() ? "" : "[" + text + "]";
  } else if constexpr (std::is_same_v<Value, Time>) {
    return text_of(value.time_since_epoch());
  } else if constexpr (std::is_same_v<Value, Duration>) {
    return value == Duration{} ? "" : fmt::format("{}s", std::chrono::duration<double>(value).count());
  } else if constexpr (std::is_integral_v<Value>) {
    return value == Value{} ? "" : std::to_string(+value);
  } else if constexpr (std::is_enum_v<Value>) {
    return value == Value{} ? "" : std::to_string(static_cast<std::uint64_t>(value));
  } else {
    return "";
  }
}

}  // namespace

std::string describe(const wire::ClientFrame& frame) { return text_of(frame); }
std::string describe(const wire::BrokerFrame& frame) { return text_of(frame); }
std::string describe(const broker::peer::Message& message) { return text_of(message); }
std::string describe(const broker::Roster& roster) { return text_of(roster); }
std::string describe(const wire::Terms& terms) { return text_of(terms); }

}  // namespace baton::sim

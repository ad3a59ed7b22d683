// Frames as text. Release 0.1 and today's build both compile this, so it includes none of their headers.
#pragma once

#include <cxxabi.h>
#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>
#include <tuple>
#include <typeinfo>
#include <variant>

namespace frame_text {

std::string to_hex(const auto& bytes) {
  std::string hex;
  for (const auto byte : bytes) hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return hex;
}

inline std::string from_hex(const std::string& hex) {
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2) {
    bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
  }
  return bytes;
}

template <class T>
std::string name_of_type() {
  char* demangled = abi::__cxa_demangle(typeid(T).name(), nullptr, nullptr, nullptr);
  const std::string name = demangled;
  std::free(demangled);
  return name.substr(name.rfind(':') + 1);
}

template <class T>
concept Variant = requires(T value) {
  value.index();
};
template <class T>
concept List = requires(T value) {
  value.emplace_back();
};

// Names each value, since two fields that changed places would still be encoded again as the same bytes.
// Fields that are zero are left out, so one that a later release adds changes nothing.
template <class T>
std::string describe(const T& value) {
  std::string text;
  const auto add = [&text](const std::string& item) { text += (text.empty() ? "" : " ") + item; };
  if constexpr (requires { value.fields(); }) {
    std::istringstream names(T::field_names);
    [[maybe_unused]] const auto add_field = [&]<class Field>(const Field& field) {
      std::string name;
      std::getline(names >> std::ws, name, ',');
      if (Variant<Field> || describe(field) != describe(Field{})) add(name + "=" + describe(field));
    };
    std::apply([&](const auto&... field) { (add_field(field), ...); }, value.fields());
    if constexpr (requires { T::kind; }) return name_of_type<T>() + "{" + text + "}";
    return "{" + text + "}";
  } else if constexpr (Variant<T>) {
    return std::visit([](const auto& member) { return describe(member); }, value);
  } else if constexpr (List<T>) {
    for (const auto& item : value) add(describe(item));
    return "[" + text + "]";
  } else if constexpr (std::is_same_v<T, std::monostate>) {
    return "unknown";
  } else if constexpr (std::is_same_v<T, std::string>) {
    return "'" + value + "'";
  } else if constexpr (requires { value.bytes; }) {
    return to_hex(value.bytes);
  } else if constexpr (requires { value.time_since_epoch(); }) {
    return describe(value.time_since_epoch());
  } else if constexpr (requires { value.count(); }) {
    return fmt::format("{}us", value.count());
  } else {
    return std::to_string(static_cast<std::uint64_t>(value));
  }
}

}  // namespace frame_text

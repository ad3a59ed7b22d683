#pragma once

#include <baton/c.h>
#include <baton/error.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming): C has no namespaces.
struct baton_result {
  // Every name is a literal.
  void add(const char* name, std::string value) { values.emplace_back(name, std::move(value)); }
  void add(const char* name, std::uint64_t value) { add(name, std::to_string(value)); }
  void add_flag(const char* name, bool value) { add(name, value ? "true" : "false"); }

  void fail(const baton::Error& error) {
    code = static_cast<int>(error.code());
    values.clear();
    add("message", error.what());
  }

  // Call this last, since the fields point into the values.
  void seal() {
    fields.reserve(values.size());
    for (const auto& [name, value] : values) fields.push_back({name, value.c_str(), value.size()});
  }

  std::uint64_t tag = 0;
  int code = BATON_OK;
  std::vector<std::pair<const char*, std::string>> values;
  std::vector<baton_field> fields;
};

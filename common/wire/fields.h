#pragma once

#include <tuple>

// Lists a struct's fields in their encoded order. New fields go last, and zero must mean "as before".
#define BATON_FIELDS(...)                                  \
  static constexpr const char* field_names = #__VA_ARGS__; \
  auto fields() { return std::tie(__VA_ARGS__); }          \
  auto fields() const { return std::tie(__VA_ARGS__); }

// The same for a member of a variant, whose encoding starts with this number. Never reuse one.
#define BATON_MESSAGE(number, ...)           \
  static constexpr unsigned kind = (number); \
  BATON_FIELDS(__VA_ARGS__)

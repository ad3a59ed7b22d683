// Tests include Catch2 only through this header, whose path differs between its major versions.
#pragma once

#define CATCH_CONFIG_ENABLE_OPTIONAL_STRINGMAKER
#include <catch2/catch.hpp>
#include <chrono>
#include <string>

template <class Rep, class Period>
struct Catch::StringMaker<std::chrono::duration<Rep, Period>> {
  static std::string convert(std::chrono::duration<Rep, Period> span) {
    return std::to_string(std::chrono::duration<double>(span).count()) + "s";
  }
};

// Tests include Catch2 only through this header, which evens out its major versions.
#pragma once

#define CATCH_CONFIG_ENABLE_OPTIONAL_STRINGMAKER

#include <chrono>
#include <string>

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>

namespace Catch {
using Matchers::EndsWith;
using Matchers::Equals;
using Matchers::Matches;

inline auto Contains(const std::string& text, CaseSensitive sensitivity = CaseSensitive::Yes) {
  return Matchers::ContainsSubstring(text, sensitivity);
}
}  // namespace Catch
#else
#include <catch2/catch.hpp>

template <class Rep, class Period>
struct Catch::StringMaker<std::chrono::duration<Rep, Period> > {
  static std::string convert(std::chrono::duration<Rep, Period> span) {
    return std::to_string(std::chrono::duration<double>(span).count()) + "s";
  }
};
#endif

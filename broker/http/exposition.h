// Prometheus's text format.
#pragma once

#include <fmt/core.h>

#include "broker/tally/histogram.h"

namespace baton::broker::http {

inline constexpr const char* metrics_type = "text/plain; version=0.0.4; charset=utf-8";

inline double seconds_in(Duration duration) { return std::chrono::duration<double>(duration).count(); }

inline std::string label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{{{}=\"", name);
  for (const char letter : value) {
    if (letter == '\\' || letter == '"') text += '\\';
    text += letter;
  }
  return text + "\"}";
}

struct Exposition {
  std::string text;
  std::string_view family;

  void begin(std::string_view name, std::string_view type, std::string_view help) {
    family = name;
    text += fmt::format("# HELP baton_{0} {1}\n# TYPE baton_{0} {2}\n", name, help, type);
  }
  void sample(std::string_view suffix, double value) {
    text += fmt::format("baton_{}{} {}\n", family, suffix, value);
  }
  void gauge(std::string_view name, double value, std::string_view help) {
    begin(name, "gauge", help);
    sample("", value);
  }
  void counter(std::string_view name, double value, std::string_view help) {
    begin(name, "counter", help);
    sample("", value);
  }
  void histogram(std::string_view name, const Histogram& times, std::string_view help) {
    begin(name, "histogram", help);
    std::uint64_t so_far = 0;
    for (std::size_t bucket = 0; bucket < Histogram::bounds.size(); ++bucket) {
      so_far += times.counts.at(bucket);
      sample("_bucket" + label("le", fmt::format("{}", seconds_in(Histogram::bounds.at(bucket)))), so_far);
    }
    sample("_bucket" + label("le", "+Inf"), times.count());
    sample("_sum", times.microseconds / 1e6);
    sample("_count", times.count());
  }
};

}  // namespace baton::broker::http

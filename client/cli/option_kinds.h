// Helpers that declare baton's options and usage lines to CLI11.
#pragma once

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <stdexcept>

#include "common/base/text.h"
#include "common/base/time.h"

namespace baton::cli {

using Setter = std::function<void(const std::string&)>;

inline std::uint64_t parse_number(std::string_view text, std::uint64_t least, std::uint64_t greatest) {
  const std::string_view digits = trim(text);
  const char* end = digits.data() + digits.size();
  std::uint64_t number = 0;
  const auto [rest, error] = std::from_chars(digits.data(), end, number);
  if (error != std::errc() || rest != end || number < least || number > greatest) {
    throw std::invalid_argument(
        fmt::format("{} is not a whole number from {} to {}", quoted(text), least, greatest));
  }
  return number;
}

// Adds an option, or an operand if `names` has no dashes. An error from `set` gets the name as a prefix.
inline CLI::Option* add_value(CLI::App& app, const std::string& names, const char* type,
                              const char* description, const Setter& set) {
  const auto set_or_explain = [set, name = names.substr(names.rfind(',') + 1)](const CLI::results_t& values) {
    try {
      set(values.back());
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(fmt::format("{}: {}", name, error.what()));
    }
    return true;
  };
  return app.add_option(names, CLI::callback_t(set_or_explain), description)->type_name(type);
}

template <class Target>
CLI::Option* add_duration(CLI::App& app, const std::string& names, Target& target, const char* description) {
  return add_value(app, names, "D", description, [&target](auto& text) { target = parse_duration(text); });
}

inline CLI::Option* add_text(CLI::App& app, const std::string& names, const char* type, std::string& target,
                             const char* description) {
  return add_value(app, names, type, description, [&target](auto& text) { target = text; });
}

inline void add_flag(CLI::App& app, const std::string& names, bool& target, const char* description) {
  app.add_flag_callback(
      names, [&target] { target = true; }, description);
}

inline bool is_optional(const CLI::App& subcommand, const CLI::Option& operand) {
  const std::string name = operand.get_name();
  if (subcommand.get_name() == "resume") return false;
  return name == "PREFIX" || name == "STEM" || name == "RATE" || subcommand.get_name() == "define";
}

// CLI11's own usage line cannot show the command, nor that operands are required.
class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App* app, std::string name) const override {
    if (app->get_parent() == nullptr) return "Usage: baton [OPTIONS] SUBCOMMAND\n";
    std::string usage = "Usage: " + name + " [OPTIONS]";
    for (const CLI::Option* option : app->get_options(&CLI::Option::get_positional)) {
      usage += is_optional(*app, *option) ? " [" + option->get_name() + "]" : " " + option->get_name();
    }
    return app->get_name() == "run" ? fmt::format(
                                          "{0} [NAME...] -- COMMAND [ARG...]\n  or:  {1} [NAME...] -c TEXT\n"
                                          "  or:  baton run [OPTIONS] --adopt HANDLE -- COMMAND [ARG...]\n",
                                          usage, usage.substr(usage.find(' ') + 1))
                                    : usage + "\n";
  }
};

}  // namespace baton::cli

#include "client/src/named_options.h"

#include <fmt/core.h>

#include <charconv>

#include "client/src/arguments.h"
#include "common/base/text.h"

namespace baton::detail {

template <class Parse>
auto NamedOptions::parsed(std::string_view name, const Parse& parse) -> std::optional<decltype(parse(name))> {
  const Given* last = nullptr;
  for (Given& option : given_) {
    if (option.name != name) continue;
    option.is_taken = true;
    last = &option;
  }
  if (last == nullptr) return std::nullopt;
  try {
    return parse(last->value);
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("{}: {}", name, error.what()));
  }
}

std::optional<std::string> NamedOptions::text(std::string_view name) {
  return parsed(name, [](std::string_view value) { return std::string(value); });
}

std::string NamedOptions::required(std::string_view name) {
  if (std::optional<std::string> value = text(name)) return std::move(*value);
  throw Error(ErrorCode::invalid_argument, quoted(name) + " is missing");
}

std::vector<std::string> NamedOptions::texts(std::string_view name) {
  std::vector<std::string> values;
  for (Given& option : given_) {
    if (option.name != name) continue;
    option.is_taken = true;
    values.emplace_back(option.value);
  }
  return values;
}

std::optional<TimeSpan> NamedOptions::span(std::string_view name) { return parsed(name, TimeSpan::parse); }
std::optional<Rate> NamedOptions::rate(std::string_view name) { return parsed(name, Rate::parse); }

bool NamedOptions::flag(std::string_view name) {
  const auto parse = [](std::string_view value) {
    const std::string word = lower_case(trim(value));
    if (word != "true" && word != "false") refuse_if(quoted(value) + " is neither true nor false");
    return word == "true";
  };
  return parsed(name, parse).value_or(false);
}

template <class Number>
std::optional<Number> NamedOptions::number(std::string_view name) {
  return parsed(name, [](std::string_view value) {
    const std::string_view digits = trim(value);
    Number number{};
    const auto [rest, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error != std::errc() || rest != digits.data() + digits.size())
      refuse_if(quoted(value) +
                (std::is_integral_v<Number> ? " is not a whole number in its range" : " is not a number"));
    return number;
  });
}
template std::optional<std::uint64_t> NamedOptions::number(std::string_view name);

void NamedOptions::require_all_taken() const {
  for (const Given& option : given_) {
    if (!option.is_taken)
      refuse_if(quoted(option.name) + " is not an option here: check its spelling, or leave it out");
  }
}

ClientOptions client_options_in(NamedOptions& given) {
  ClientOptions options = ClientOptions::from_env();
  if (const auto brokers = given.text("brokers")) options.brokers = split_list(*brokers);
  options.majority = given.texts("majority");
  if (!options.majority.empty() && given.text("brokers"))
    refuse_if("give either brokers or majority, not both");
  options.session_timeout = given.span("session_timeout").value_or(options.session_timeout);
  options.connect_timeout = given.span("connect_timeout").value_or(options.connect_timeout);
  options.label = given.text("label").value_or(options.label);
  options.release_on_disconnect = given.flag("release_on_disconnect");
  options.key = given.text("key").value_or(options.key);
  if (const auto keys = given.text("broker_keys")) options.broker_keys = split_list(*keys);
  return options;
}

Definition definition_in(NamedOptions& given) {
  return {given.number<std::uint32_t>("limit"), given.texts("items"), given.rate("rate"),
          given.number<std::uint32_t>("max_waiters")};
}

AcquireOptions acquire_options_in(NamedOptions& given) {
  const std::string mode = lower_case(trim(given.text("mode").value_or("exclusive")));
  if (mode != "exclusive" && mode != "shared")
    refuse_if("mode: " + quoted(mode) + " is neither exclusive nor shared");
  AcquireOptions options{.mode = given.flag("shared") || mode == "shared" ? Mode::shared : Mode::exclusive,
                         .limit = given.number<std::uint32_t>("limit"),
                         .timeout = given.span("timeout"),
                         .poll = given.span("poll"),
                         .ttl = given.span("ttl"),
                         .min_hold = given.span("min_hold"),
                         .value = given.text("value").value_or(""),
                         .owner = given.text("owner").value_or(""),
                         .permits = given.number<std::uint32_t>("permits"),
                         .priority = given.number<int>("priority").value_or(0),
                         .rate = given.rate("rate"),
                         .supersede = given.flag("supersede"),
                         .preempt = given.flag("preempt"),
                         .once = given.text("once"),
                         .once_per = given.span("once_per"),
                         .remember = given.span("remember")};
  options.jitter = given.number<double>("jitter").value_or(options.jitter);
  options.reentrant = !options.owner.empty();
  return options;
}

}  // namespace baton::detail

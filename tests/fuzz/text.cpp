// What people type, and how their text is shown.
#include "common/base/text.h"

#include <baton/error.h>

#include <clocale>

#include "broker/arbiter/arbiter.h"
#include "client/cli/option_kinds.h"
#include "client/src/arguments.h"
#include "common/base/limits.h"
#include "common/wire/validate.h"
#include "tests/fuzz/driver.h"

namespace baton::fuzz {
namespace {

using namespace std::chrono_literals;

// A refusal must be safe to print, and blanks around the text must change nothing.
template <class Refusal = std::invalid_argument, class Parse>
auto parsed(std::string_view text, Parse parse) {
  const auto attempt = [&parse](std::string_view input) -> std::optional<decltype(parse(input))> {
    try {
      return parse(input);
    } catch (const Refusal& error) {
      const std::string_view words = error.what();
      BATON_INVARIANT(is_one_plain_line(words.substr(0, words.rfind(broker::arbiter_choices))));
      return std::nullopt;
    }
  };
  auto value = attempt(text);
  BATON_INVARIANT(attempt(" " + std::string(text) + "\r\n") == value);
  return value;
}

bool accepts_address(std::string_view text) {
  const auto address = parsed(text, [](std::string_view input) { return Address::parse(input); });
  if (!address) return false;
  BATON_INVARIANT(address->is_ipc() || (address->port != 0 && is_one_plain_line(address->host)));
  BATON_INVARIANT(Address::parse(address->text()) == *address);
  BATON_INVARIANT(Address::parse(address->endpoint()) == *address);
  return true;
}

bool accepts_duration(std::string_view text) {
  const auto duration = parsed(text, parse_duration);
  if (!duration) return false;
  BATON_INVARIANT(*duration >= 0s && *duration <= 24h * 365 * 100);
  const Duration read = parse_duration(format_duration(*duration));  // It is shown rounded down.
  BATON_INVARIANT(read <= *duration && read >= *duration - *duration / 10);
  return true;
}

bool accepts_number(std::string_view text) {
  const auto number =
      parsed(text, [](std::string_view input) { return cli::parse_number(input, 1, limits::token_bound); });
  if (!number) return false;
  BATON_INVARIANT(*number >= 1 && *number <= limits::token_bound);
  BATON_INVARIANT(trim(text).substr(trim(text).find_first_not_of('0')) == std::to_string(*number));
  return true;
}

bool accepts_secret(std::string_view text) {
  const std::optional<Secret> secret = secret_from_hex(text);
  if (secret) BATON_INVARIANT(to_hex(*secret) == lower_case(text));
  return secret.has_value();
}

bool accepts_handle(std::string_view text) {
  const auto handle = parsed<Error>(text, detail::parse_handle);
  if (!handle) return false;
  BATON_INVARIANT(handle->secret && lower_case(trim(text)).ends_with("-" + to_hex(handle->secret)));
  BATON_INVARIANT(detail::parse_handle(detail::handle_text(handle->token, handle->secret)) == *handle);
  return true;
}

bool accepts_arbiter(std::string_view text) {
  const auto fields = parsed(text, [](std::string_view input) {
    broker::ArbiterSettings settings;
    settings.parse(input);
    return std::tuple(settings.kind, settings.endpoints, settings.group, settings.tls);
  });
  if (!fields) return false;
  using enum broker::peer::Arbitration;
  const auto& [kind, endpoints, group, tls] = *fields;
  BATON_INVARIANT(!group.empty() && endpoints.empty() == (kind == none));
  BATON_INVARIANT(kind == etcd || (endpoints.size() <= 1 && !tls));
  for (const Address& endpoint : endpoints) BATON_INVARIANT(!endpoint.is_ipc() && endpoint.port != 0);
  return true;
}

bool accepts_list(std::string_view text) {
  const std::vector<std::string> items = split_list(text);
  std::string joined;
  for (const std::string& item : items) {
    BATON_INVARIANT(!item.empty() && item == trim(item) && item.find(',') == std::string::npos);
    joined += item + ",";
  }
  BATON_INVARIANT(split_list(joined) == items);
  return !items.empty();
}

// The names of one acquire, a line each.
bool accepts_names(std::string_view text) {
  std::vector<std::string> names(1);
  for (const char byte : text) byte == '\n' ? void(names.emplace_back()) : names.back().push_back(byte);
  const Problem problem = problem_with_terms({names.front()}, {names.begin() + 1, names.end()});
  const std::set<std::string> distinct(names.begin(), names.end());
  bool valid = distinct.size() == names.size() && names.size() <= limits::names_at_once;
  for (const std::string& name : names) valid = valid && !name.empty() && name.size() <= limits::name_bytes;
  BATON_INVARIANT(!problem == valid && is_one_plain_line(problem.value_or("")));
  return valid;
}

std::string unescaped(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\' || text.at(++at) == '\\') {
      bytes += text[at];
    } else {
      bytes += static_cast<char>(std::stoi(std::string(text.substr(at + 1, 2)), nullptr, 16));
      at += 2;
    }
  }
  return bytes;
}

// By the C library's reading of UTF-8, which owes nothing to ours.
bool is_harmless_utf8(const std::string& text) {
  static const bool has_locale = std::setlocale(LC_CTYPE, "C.UTF-8") != nullptr;
  std::wstring wide(text.size() + 1, 0);
  return has_locale && is_one_plain_line(text) &&
         std::mbstowcs(wide.data(), text.c_str(), wide.size()) <= text.size() &&
         wide.find_first_of(L"\u2028\u2029\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069") ==
             wide.npos;
}

bool accepts_any_text(std::string_view text) {
  const std::string shown = escaped(text);
  BATON_INVARIANT(is_harmless_utf8(shown) && is_harmless_utf8(printable(text)));
  BATON_INVARIANT(unescaped(shown) == text && printable(shown) == shown);
  return true;
}

}  // namespace

std::vector<Subject> subjects() {
  const std::string hex = "0123456789abcdefABCDEF0123456789";
  return {
      {"address", accepts_address, {"Host", "tcp://10.0.0.1:80", "[::1]:80", "::1", "*:1", "ipc:///run/b"}},
      {"duration", accepts_duration, {"250ms", "5 S", "2.5m", ".5h", "1.5", "876000h"}},
      {"number", accepts_number, {"1", "9007199254740992"}},
      {"secret", accepts_secret, {hex}},
      {"handle", accepts_handle, {"42-" + hex}},
      {"arbiter", accepts_arbiter, {"none", "witness://w:1/g", "etcd://a,b:2/g", "etcds://[::1]/g"}},
      {"list", accepts_list, {"a, b,,c"}},
      {"names", accepts_names, {"a\nb\nc", std::string(limits::name_bytes, 'n')}},
      {"escaping",
       accepts_any_text,
       {"naïve/名前/🔒", "a\n\x1b[2J\\x41", "\xc2\x9b\xff\xc0\x8a\xe2\x80\xa8"}}};
}

}  // namespace baton::fuzz

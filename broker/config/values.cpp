#include "broker/config/values.h"

#include <fmt/core.h>

#include <charconv>

#include "broker/config/config_file.h"
#include "broker/config/mistakes.h"
#include "common/base/text.h"

namespace baton::broker {
namespace {

// The number at the start, or 0, and what follows it. As in TOML, it may have underscores.
std::pair<std::size_t, std::string> split_number(std::string_view given) {
  std::string text(trim(given));
  std::erase(text, '_');
  std::size_t number = 0;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  return {number, text.substr(rest - text.data())};
}

}  // namespace

bool truth_of(const Given& given) {
  const std::string word = lower_case(trim(given.text));
  if (word == "1" || word == "yes" || word == "on") return true;
  if (word == "0" || word == "no" || word == "off") return false;
  return choose(word, "switch", {"true", "false"}) == 0;
}

std::size_t count_of(const Given& given, std::size_t most) {
  const auto [count, rest] = split_number(given.text);
  require(rest.empty() && count >= 1 && count <= most,
          fmt::format("{} is not a whole number from 1 to {}", quoted(given.text), most));
  return count;
}

std::size_t bytes_of(const Given& given, std::size_t least, std::size_t most) {
  const auto [count, unit] = split_number(given.text);
  require(count != 0,
          quoted(given.text) + " is not a size: write bytes, or a whole number of KiB, MiB or GiB");
  const std::size_t shift = unit.empty() ? 0 : 10 * choose(unit, "unit", {"B", "KiB", "MiB", "GiB"});
  require(count <= most >> shift && count << shift >= least,
          fmt::format("it must be from {}MiB to {}MiB", least >> 20, most >> 20));
  return count << shift;
}

Duration duration_of(const Given& given, Duration least, Duration most) {
  const Duration duration = parse_duration(given.text);
  require(duration >= least && duration <= most,
          fmt::format("it must be from {} to {}", format_duration(least), format_duration(most)));
  return duration;
}

std::filesystem::path path_of(const Given& given) {
  const std::string_view path = trim(given.text);
  require(!path.empty() && path.find('\0') == std::string_view::npos, "expected a path");
  require(!path.starts_with("~/"), "only a shell knows ~: write the whole path");
  return given.folder / path;
}

Address address_of(const Given& given, std::uint16_t usual_port) {
  Address address = Address::parse(given.text, usual_port);
  if (address.is_ipc()) return Address::parse("ipc://" + (given.folder / address.path).native());
  require(address.host.find_first_not_of("0123456789") != std::string::npos,
          fmt::format("a port needs its host, as in \"127.0.0.1:{}\"", address.host));
  return address;
}

std::vector<Address> peers_of(const Given& given) {
  constexpr std::size_t most_peers = 8;
  std::vector<Address> peers;
  for (const std::string& item : split_list(given.text)) {
    const Address peer = address_of({item, given.folder});
    if (std::find(peers.begin(), peers.end(), peer) == peers.end()) peers.push_back(peer);
  }
  require(!peers.empty() && peers.size() <= most_peers, fmt::format("name 1 to {} brokers", most_peers));
  return peers;
}

std::string password_in(const Given& file) {
  constexpr std::size_t password_bytes = 1024;
  std::string password(trim(read_small_file(path_of(file), password_bytes)));
  require(!password.empty() && password.find('\n') == std::string::npos,
          "the file must have one line, with the password");
  return password;
}

}  // namespace baton::broker

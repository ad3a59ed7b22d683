#include "broker/config/key_tables.h"

#include <fmt/core.h>
#include <sodium.h>

#include <array>
#include <set>

#include "broker/config/mistakes.h"
#include "broker/config/values.h"
#include "common/base/limits.h"
#include "common/base/text.h"

namespace baton::broker {
namespace {

constexpr std::size_t key_name_bytes = 64;
constexpr std::size_t shortest_token = 16;
constexpr std::size_t longest_token = 1024;
constexpr std::size_t most_prefixes = 1024;

class KeyTables {
 public:
  KeyTables(std::filesystem::path folder, bool are_tokens)
      : folder_(std::move(folder)), are_tokens_(are_tokens) {}

  void add(const std::vector<ConfigEntry>& table, const std::string& place_if_empty) {
    access_ = {};
    for (const ConfigEntry& entry : table)
      blaming(entry.place + ": " + escaped(entry.name), [&] { read(entry); });
    for (const std::string_view name : {"name", secret_field(), "role"}) {
      require(
          std::any_of(table.begin(), table.end(), [name](const auto& entry) { return entry.name == name; }),
          fmt::format("{}: each of the {} needs a name, a {} and a role, and one has no {}",
                      table.empty() ? place_if_empty : table.front().place, section(), secret_field(), name));
    }
    keys_.emplace(key_, access_);
  }

  AllowedKeys take() { return std::move(keys_); }

 private:
  [[nodiscard]] const char* section() const { return are_tokens_ ? "[[tokens]]" : "[[keys]]"; }
  [[nodiscard]] const char* secret_field() const { return are_tokens_ ? "token_file" : "public_key"; }

  void read(const ConfigEntry& entry) {
    Choices fields{"name", secret_field(), "role", "prefixes"};
    if (!are_tokens_)
      fields.insert(fields.end(), {"max_sessions", "max_holds_and_waits", "max_watches", "max_remembered"});
    require(std::count(fields.begin(), fields.end(), entry.name) != 0,
            fmt::format("{0} has no such field. The nearest is {1}. Other settings go above the first {0}",
                        section(), nearest(entry.name, fields)));
    require(entry.tables.empty(), "expected text in quotes");
    if (entry.name == "prefixes") return read_prefixes(entry.values);
    require(!entry.is_list, "expected one value, not a list");
    const std::string& text = entry.values.front();
    if (entry.name == "name") return read_name(text);
    if (entry.name == "public_key") return read_key(text);
    if (entry.name == "token_file") return read_token(text);
    if (entry.name == "max_sessions") return read_limit(text, access_.limits.sessions);
    if (entry.name == "max_holds_and_waits") return read_limit(text, access_.limits.claims);
    if (entry.name == "max_watches") return read_limit(text, access_.limits.watches);
    if (entry.name == "max_remembered") return read_limit(text, access_.limits.remembered);
    constexpr std::array roles{Role::reader, Role::user, Role::admin, Role::broker};
    access_.role = roles.at(choose(
        text, "role",
        are_tokens_ ? Choices{"reader", "user", "admin"} : Choices{"reader", "user", "admin", "broker"}));
  }

  static void read_limit(std::string_view text, std::size_t& limit) {
    limit = count_of({std::string(text)}, UINT32_MAX);
  }

  void read_name(std::string_view text) {
    access_.name = trim(text);
    require(!access_.name.empty() && access_.name.size() <= key_name_bytes,
            fmt::format("it must be 1 to {} bytes long", key_name_bytes));
    require(names_.insert(access_.name).second,
            fmt::format("another key is named {}: give each its own name", quoted(access_.name)));
  }

  void read_key(std::string_view text) {
    key_ = read_public_key(text, folder_);
    if (const auto other = keys_.find(key_); other != keys_.end()) {
      throw std::invalid_argument(
          fmt::format("{} has this key too: make another with baton keygen", quoted(other->second.name)));
    }
  }

  void read_token(const std::string& file) {
    const std::string token(trim(read_small_file(path_of({file, folder_}), longest_token)));
    require(token.size() >= shortest_token &&
                std::ranges::all_of(token, [](char letter) { return letter > ' ' && letter <= '~'; }),
            fmt::format("the file must have one word of at least {} random characters: write it with openssl "
                        "rand -hex 32",
                        shortest_token));
    key_ = digest_of_token(token);
    require(!keys_.contains(key_), "another of the [[tokens]] has this token too: give each its own");
  }

  void read_prefixes(const std::vector<std::string>& prefixes) {
    require(!prefixes.empty() && prefixes.size() <= most_prefixes,
            fmt::format("give 1 to {}, or leave the line out to allow every name", most_prefixes));
    for (const std::string& prefix : prefixes) {
      require(prefix.size() <= limits::name_bytes,
              fmt::format("a prefix may have at most {} bytes, like a name", limits::name_bytes));
    }
    access_.prefixes = prefixes;
  }

  std::filesystem::path folder_;
  bool are_tokens_;
  AllowedKeys keys_;
  std::set<std::string> names_;
  PublicKey key_{};  // Of the table in hand.
  Access access_;
};

}  // namespace

PublicKey digest_of_token(std::string_view token) {
  PublicKey digest{};
  crypto_generichash(digest.data(), digest.size(), reinterpret_cast<const unsigned char*>(token.data()),
                     token.size(), nullptr, 0);
  return digest;
}

AllowedKeys read_key_tables(const ConfigEntry& keys, const std::filesystem::path& folder) {
  require(keys.values.empty(),
          keys.place + (keys.name == "tokens"
                            ? ": tokens: give each token a [[tokens]] section"
                            : ": keys: give each key a [[keys]] section. The broker's own is key"));
  KeyTables reader(folder, keys.name == "tokens");
  for (const std::vector<ConfigEntry>& table : keys.tables) reader.add(table, keys.place);
  return reader.take();
}

}  // namespace baton::broker

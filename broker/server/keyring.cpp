#include "broker/server/keyring.h"

#include <fmt/core.h>
#include <zlib.h>

#include <set>

#include "common/base/text.h"

namespace baton::broker {

namespace {

bool is_for_clients(const AllowedKeys::value_type& key) { return key.second.role != Role::broker; }

// A key that has no limit of its own still leaves the last tenth of the broker to the others.
void leave_room_for_others(AllowedKeys& keys, const Limits& limits) {
  if (std::ranges::count_if(keys, is_for_clients) < 2) return;
  const auto settle = [](std::size_t& own, std::size_t brokers) {
    own = own != 0 ? own : brokers - brokers / 10;
  };
  for (auto& [key, access] : keys) {
    if (access.limits.sessions == 0) settle(access.limits.direct_sessions, limits.direct_sessions);
    settle(access.limits.sessions, limits.sessions);
    settle(access.limits.claims, limits.claims);
    settle(access.limits.watches, limits.watches);
    settle(access.limits.remembered, limits.remembered);
  }
}

}  // namespace

Keyring::Keyring(const Settings& settings) : settings_(settings) {
  if (has_keys()) replace(settings.keys);
}

Keyring::Losses Keyring::replace(AllowedKeys keys) {
  // Members may share one key file, which then needs no entry.
  if (settings_.key) keys.try_emplace(settings_.key->public_key, Access{"its own", Role::broker});
  leave_room_for_others(keys, settings_.limits);
  Losses losses;
  for (const auto& [key, before] : allowed_) {
    const auto now = keys.find(key);
    if (now != keys.end() && now->second.covers(before)) continue;
    losses.names.push_back(before.name);
    losses.has_broker = losses.has_broker || before.role == Role::broker;
    by_user_.at(text_of(key)).role = Role::none;
  }
  for (const auto& [key, access] : keys) by_user_[text_of(key)] = access;
  const std::scoped_lock lock(mutex_);
  allowed_ = std::move(keys);
  return losses;
}

const Access& Keyring::access_of(zmq::message_t& body) const {
  static const Access nothing{.role = Role::none};
  if (!has_keys()) return everything_;
  const char* user = zmq_msg_gets(body.handle(), "User-Id");
  const auto found = by_user_.find(user != nullptr ? user : "");
  return found != by_user_.end() ? found->second : nothing;
}

bool Keyring::admits(const PublicKey& key, Door door) const {
  const std::scoped_lock lock(mutex_);
  const auto found = allowed_.find(key);
  return found != allowed_.end() && (found->second.role == Role::broker) == (door == Door::brokers);
}

std::uint64_t Keyring::digest() const {
  if (!has_keys()) return 0;
  const std::scoped_lock lock(mutex_);
  std::string text;
  for (const auto& [key, access] : allowed_) {
    if (access.role == Role::broker) continue;
    text += fmt::format("{} {} {}", text_of(key), quoted(access.name), static_cast<int>(access.role));
    for (const std::string& prefix : std::set(access.prefixes.begin(), access.prefixes.end()))
      text += quoted(prefix);
  }
  return std::uint64_t{1} << 32 | crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

std::optional<Credentials> Keyring::credentials() const {
  if (!settings_.key) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  Credentials credentials{*settings_.key};
  for (const auto& [key, access] : allowed_) {
    if (access.role == Role::broker) credentials.trusted.push_back(key);
  }
  return credentials;
}

}  // namespace baton::broker

#include "broker/server/keyring.h"

namespace baton::broker {

Keyring::Keyring(const Settings& settings) : settings_(settings) {
  if (has_keys()) replace(settings.keys);
}

Keyring::Losses Keyring::replace(AllowedKeys keys) {
  // Members may share one key file, which then needs no entry.
  if (settings_.key) keys.try_emplace(settings_.key->public_key, Access{"its own", Role::broker});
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

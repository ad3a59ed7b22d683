#pragma once

#include <mutex>
#include <unordered_map>

#include "broker/config/settings.h"
#include "common/net/sockets.h"

namespace baton::broker {

// The keys that a broker or a witness admits. Only admits() and credentials() may be called from another
// thread.
class Keyring {
 public:
  enum class Door : std::uint8_t { clients, brokers };

  explicit Keyring(const Settings& settings);

  struct Losses {
    std::vector<std::string> names;  // Of the keys that are gone, or may do less.
    bool has_broker = false;
  };

  Losses replace(AllowedKeys keys);

  [[nodiscard]] bool has_keys() const { return settings_.key.has_value(); }

  // Of the sender of a message's last part. Valid until the next replace().
  [[nodiscard]] const Access& access_of(zmq::message_t& body) const;
  [[nodiscard]] bool admits(const PublicKey& key, Door door) const;

  // For connecting to other brokers and to the witness.
  [[nodiscard]] std::optional<Credentials> credentials() const;

  // Equal on brokers that let the same clients do the same things. It is 0 without keys.
  [[nodiscard]] std::uint64_t digest() const;

 private:
  const Settings& settings_;
  const Access everything_;
  mutable std::mutex mutex_;
  AllowedKeys allowed_;

  // By User-Id. A removed key stays, with no role, since its connections do.
  std::unordered_map<std::string, Access> by_user_;
};

}  // namespace baton::broker

#include "client/cli/json.h"

#include <nlohmann/json.hpp>

namespace baton::cli {
namespace {

using Json = nlohmann::ordered_json;

// Names and labels are anyone's bytes. ASCII is safe on a terminal, and broken UTF-8 becomes U+FFFD.
std::string line(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

Json describe(const HolderInfo& holder) {
  return {{"label", holder.label},
          {"mode", mode_name(holder.mode)},
          {"token", holder.token},
          {"held_ms", holder.held.count()},
          {"ttl_left_ms", holder.ttl_left ? Json(holder.ttl_left->count()) : Json()},
          {"detached", holder.session == 0},
          {"limit", holder.limit ? Json(*holder.limit) : Json()},
          {"value", holder.value}};
}

Json describe(const WaiterInfo& waiter) {
  Json json = {{"label", waiter.label},
               {"mode", mode_name(waiter.mode)},
               {"waited_ms", waiter.waited.count()},
               {"connected", waiter.connected},
               {"limit", waiter.limit ? Json(*waiter.limit) : Json()}};
  if (!waiter.cycle.empty()) json["cycle"] = waiter.cycle;
  return json;
}

Json describe(const BrokerStatus& broker) {
  return {{"address", broker.address}, {"role", role_name(broker.role)}, {"epoch", broker.epoch},
          {"in_sync", broker.in_sync}, {"version", broker.version},      {"sessions", broker.sessions},
          {"holds", broker.holds},     {"waits", broker.waits},          {"notes", broker.notes}};
}

template <class Item>
Json describe_all(const std::vector<Item>& items) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(describe(item));
  return array;
}

}  // namespace

std::string acquire_json(const std::string& name, const DetachedHold& hold) {
  return line({{"name", name}, {"handle", hold.handle}, {"token", hold.token}});
}

std::string check_json(const std::string& name, std::uint64_t token, bool held) {
  return line({{"name", name}, {"token", token}, {"held", held}});
}

std::string evict_json(const std::string& name, std::size_t evicted) {
  return line({{"name", name}, {"evicted", evicted}});
}

std::string list_json(const std::vector<LockInfo>& locks) {
  Json array = Json::array();
  for (const LockInfo& lock : locks) {
    array.push_back({{"name", lock.name},
                     {"holders", describe_all(lock.holders)},
                     {"waiters", describe_all(lock.waiters)}});
  }
  return line(array);
}

std::string watch_json(const std::string& name, const std::vector<HolderInfo>& holders) {
  return line({{"name", name}, {"holders", describe_all(holders)}});
}

std::string keygen_json(const std::string& stem, const std::string& public_key) {
  return line({{"public_key", public_key}, {"secret_file", stem + ".key"}, {"public_file", stem + ".pub"}});
}

std::string status_json(const std::vector<BrokerStatus>& brokers) { return line(describe_all(brokers)); }

const char* mode_name(Mode mode) { return mode == Mode::shared ? "shared" : "exclusive"; }

const char* role_name(Role role) {
  switch (role) {
    case Role::primary:
      return "primary";
    case Role::standby:
      return "standby";
    case Role::unreachable:
      break;
  }
  return "unreachable";
}

}  // namespace baton::cli

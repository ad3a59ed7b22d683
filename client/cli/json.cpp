#include "client/cli/json.h"

#include <nlohmann/json.hpp>

#include "client/cli/job_words.h"
#include "client/cli/timeline.h"

namespace baton::cli {
namespace {

using Json = nlohmann::ordered_json;

// Names and labels are anyone's bytes. ASCII is safe on a terminal, and broken UTF-8 becomes U+FFFD.
std::string line(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json count_or_null(const std::optional<std::chrono::milliseconds>& span) {
  return span ? Json(span->count()) : Json();
}

Json describe(const std::optional<Rate>& rate) { return rate ? Json(rate_text(*rate)) : Json(); }

Json describe(const Definition& definition) {
  const std::size_t size = definition.limit.value_or(definition.items.size());
  return {{"limit", size != 0 ? Json(size) : Json()},
          {"items", definition.items},
          {"rate", describe(definition.rate)},
          {"max_waiters", or_null(definition.max_waiters)}};
}

// Most claims have none of these, so those that are not set are left out.
Json with_job(Json claim, const JobInfo& job) {
  if (job.permits) claim["permits"] = *job.permits;
  if (job.priority != 0) claim["priority"] = job.priority;
  if (job.rate) claim["rate"] = describe(job.rate);
  if (job.once) claim["once"] = *job.once;
  for (const auto& [name, is_set] :
       {std::pair("supersede", job.supersede), std::pair("preempt", job.preempt),
        std::pair("throttle", job.throttle), std::pair("adopted", job.adopted)}) {
    if (is_set) claim[name] = true;
  }
  return claim;
}

Json describe(const Trouble& trouble) {
  return {{"revoked", trouble.revoked},
          {"evicted", trouble.evicted},
          {"disconnected", trouble.disconnected},
          {"silent_ms", count_or_null(trouble.silent)},
          {"passes_on_ms", trouble.passes_on.count()}};
}

Json describe(const PauseInfo& pause) {
  return {{"prefix", pause.prefix},
          {"reason", pause.reason},
          {"label", pause.label},
          {"key", pause.key},
          {"paused_ms", pause.age.count()}};
}

Json describe(const ClaimFate& fate) {
  return {{"label", fate.label},
          {"token", fate.token != 0 ? Json(fate.token) : Json()},
          {"fate", name_of(fate.kind)},
          {"within_ms", fate.within.count()}};
}

Json describe(const PastHold& hold) {
  Json json = {{"name", hold.name},
               {"label", hold.label},
               {"mode", mode_name(hold.mode)},
               {"token", hold.token},
               {"granted_at", time_text(hold.granted_at)},
               {"waited_ms", count_or_null(hold.waited)},
               {"held_ms", hold.held.count()},
               {"ended", name_of(hold.ended)}};
  if (!hold.key.empty()) json["key"] = hold.key;
  if (!hold.slots.empty()) json["slots"] = hold.slots;
  return json;
}

// It has a hold's fields too, so that a script can read every entry in the same way.
Json describe(const PastAction& action) {
  Json json = {{"name", action.name},        {"label", action.label}, {"action", action.action},
               {"at", time_text(action.at)}, {"key", action.key},     {"detail", action.detail}};
  for (const char* field : {"mode", "token", "granted_at", "waited_ms", "held_ms", "ended"})
    json[field] = nullptr;
  return json;
}

Json describe(const HolderInfo& holder) {
  Json json = {{"label", holder.label},
               {"mode", mode_name(holder.mode)},
               {"token", holder.token},
               {"held_ms", holder.held.count()},
               {"ttl_left_ms", count_or_null(holder.ttl_left)},
               {"detached", holder.session == 0},
               {"limit", or_null(holder.limit)},
               {"value", holder.value}};
  if (!holder.slots.empty()) json["slots"] = holder.slots;
  if (holder.trouble) json["trouble"] = describe(*holder.trouble);
  if (holder.preempted) json["preempted"] = true;
  return with_job(std::move(json), holder.job);
}

Json describe(const WaiterInfo& waiter) {
  Json json = {{"label", waiter.label},
               {"mode", mode_name(waiter.mode)},
               {"waited_ms", waiter.waited.count()},
               {"connected", waiter.connected},
               {"limit", or_null(waiter.limit)}};
  if (!waiter.cycle.empty()) json["cycle"] = waiter.cycle;
  return with_job(std::move(json), waiter.job);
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

std::string acquire_json(const std::string& name, const DetachedPermits& taken) {
  Json json = {{"name", name}, {"handle", taken.hold.handle}, {"token", taken.hold.token}};
  if (!taken.slots.empty()) json["slots"] = taken.slots;
  return line(json);
}

std::string definitions_json(const std::vector<DefinitionInfo>& definitions) {
  Json array = Json::array();
  for (const auto& [name, definition] : definitions) {
    array.push_back({{"name", name}});
    array.back().update(describe(definition));
  }
  return line(array);
}

std::string check_json(const std::string& name, std::uint64_t token, bool held) {
  return line({{"name", name}, {"token", token}, {"held", held}});
}

std::string evict_json(const std::string& name, const Intervention& done) {
  Json json = {{"name", name}, {"evicted", done.affected}};
  const auto is_told = [](const ClaimFate& fate) { return fate.kind == ClaimFate::Kind::told; };
  if (!std::ranges::all_of(done.fates, is_told)) json["claims"] = describe_all(done.fates);
  return line(json);
}

std::string revoke_json(const std::string& name, const Intervention& done) {
  return line({{"name", name}, {"matched", done.matched}, {"claims", describe_all(done.fates)}});
}

std::string pauses_json(const std::vector<PauseInfo>& pauses) { return line(describe_all(pauses)); }

std::string resume_json(const std::string& prefix, bool resumed, const std::vector<PauseInfo>& left) {
  return line({{"prefix", prefix}, {"resumed", resumed}, {"still_paused", describe_all(left)}});
}

std::string history_json(const History& past) {
  Json array = Json::array();
  in_order_of_time(past, [&array](const auto& entry) { array.push_back(describe(entry)); });
  return line(array);
}

std::string list_json(const std::vector<LockInfo>& locks) {
  Json array = Json::array();
  for (const LockInfo& lock : locks) {
    array.push_back({{"name", lock.name},
                     {"holders", describe_all(lock.holders)},
                     {"waiters", describe_all(lock.waiters)}});
    if (lock.definition) array.back()["definition"] = describe(*lock.definition);
    if (lock.pause) array.back()["pause"] = describe(*lock.pause);
    if (lock.next_turn) array.back()["next_turn_ms"] = lock.next_turn->count();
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

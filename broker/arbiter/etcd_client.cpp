// The roster as one key in etcd, through its v3 JSON gateway.
#include <openssl/evp.h>

#include <nlohmann/json.hpp>

#include "broker/arbiter/arbiter.h"
#include "broker/arbiter/etcd_gateway.h"
#include "common/base/text.h"

namespace baton::broker {
namespace {

using nlohmann::json;

constexpr const char* foreign_record =
    "the group's key holds something else: choose another name, or upgrade batond";

std::string to_base64(const std::string& bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return text;
}

// With a zero byte for each byte of padding, which ends the JSON that it holds.
std::string from_base64(const std::string& text) {
  std::string bytes(text.size() + 1, '\0');
  EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                  reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  return bytes;
}

std::string value_of(const Roster& roster) {
  return to_base64(json{{"format", 1},
                        {"group", roster.epoch.group},
                        {"epoch", roster.epoch.number},
                        {"version", roster.version},
                        {"primary", roster.primary},
                        {"standbys", roster.standbys}}
                       .dump());
}

// The library would round a fraction, wrap a negative number, and overflow on a large one.
std::uint64_t whole_number(const json& value) {
  if (!value.is_number_unsigned()) throw std::runtime_error(foreign_record);
  return value;
}

Roster roster_in(const json& range) {
  if (!range.contains("header")) throw std::runtime_error("its answer is not etcd's");
  if (!range.contains("kvs")) return {};
  const json value =
      json::parse(from_base64(range.at("kvs").at(0).value("value", "")).c_str(), nullptr, false);
  const auto field = [&](const char* name) { return whole_number(value.value(name, json())); };
  if (!value.is_object() || field("format") != 1) throw std::runtime_error(foreign_record);
  Roster roster{{field("group"), field("epoch")}, field("version"), field("primary")};
  for (const json& standby : value.at("standbys")) roster.standbys.push_back(whole_number(standby));
  return roster;
}

class EtcdClient final : public Arbiter {
 public:
  explicit EtcdClient(const ArbiterSettings& settings)
      : key_(to_base64("/baton/" + settings.group)), gateway_(settings, interrupted()) {}

  Roster read() override {
    return gateway_.call("/v3/kv/range", {{"key", key_}}, roster_in, Patience::Call::quick);
  }

  // Repeating it on another endpoint is safe, since the value that it compares with never comes back.
  Roster swap(const Roster& expected, const Roster& next) override {
    const json compare = expected.empty()
                             ? json{{"key", key_}, {"target", "CREATE"}, {"create_revision", "0"}}
                             : json{{"key", key_}, {"target", "VALUE"}, {"value", value_of(expected)}};
    return put_if(compare, next, Patience::Call::quick);
  }

  // etcd refuses a transaction that might put, if it has no space or the user may not. This one never does,
  // since no key has a negative version. So it adds no revision for etcd to keep.
  void test_write(const Roster& current) override {
    put_if({{"key", key_}, {"target", "VERSION"}, {"result", "LESS"}, {"version", "0"}}, current,
           Patience::Call::slow);
  }

 private:
  Roster put_if(const json& compare, const Roster& next, Patience::Call call) {
    const json put{{"request_put", {{"key", key_}, {"value", value_of(next)}}}};
    const json get{{"request_range", {{"key", key_}}}};
    const json transaction{{"compare", json::array({compare})},
                           {"success", json::array({put, get})},
                           {"failure", json::array({get})}};
    const auto read_reply = [](const json& reply) {
      return roster_in(reply.at("responses").back().at("response_range"));
    };
    return gateway_.call("/v3/kv/txn", transaction, read_reply, call);
  }

  std::string key_;
  EtcdGateway gateway_;
};

}  // namespace

std::unique_ptr<Arbiter> make_etcd_client(const ArbiterSettings& settings) {
  return std::make_unique<EtcdClient>(settings);
}

}  // namespace baton::broker

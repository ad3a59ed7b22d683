// The roster as one key in etcd, through its v3 JSON gateway.
#include <fmt/core.h>
#include <httplib.h>
#include <openssl/evp.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "broker/arbiter/arbiter.h"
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

// httplib reads the file only when it connects, and reports a bad one only once.
bool holds_certificates(const std::filesystem::path& file) {
  const std::unique_ptr<X509_STORE, decltype(&X509_STORE_free)> store(X509_STORE_new(), X509_STORE_free);
  return X509_STORE_load_file(store.get(), file.c_str()) == 1;
}

class EtcdClient final : public Arbiter {
 public:
  explicit EtcdClient(const ArbiterSettings& settings) : key_(to_base64("/baton/" + settings.group)) {
    for (const std::filesystem::path& file : {settings.ca, settings.certificate, settings.key}) {
      if (file.empty() || std::ifstream(file)) continue;
      throw std::runtime_error(
          fmt::format("cannot read {}, for etcd's TLS: {}", quoted(file.string()), errno_text(errno)));
    }
    if (!settings.ca.empty() && !holds_certificates(settings.ca)) {
      throw std::runtime_error(
          fmt::format("--etcd-ca: there is no certificate in {}: name the authority's PEM file",
                      quoted(settings.ca.string())));
    }
    for (const Address& address : settings.endpoints)
      endpoints_.push_back({address, connect(address, settings)});
  }

  Roster read() override { return post("/v3/kv/range", {{"key", key_}}, roster_in); }

  // Repeating it on another endpoint is safe, since the value that it compares with never comes back.
  Roster swap(const Roster& expected, const Roster& next) override {
    const json compare = expected.empty()
                             ? json{{"key", key_}, {"target", "CREATE"}, {"create_revision", "0"}}
                             : json{{"key", key_}, {"target", "VALUE"}, {"value", value_of(expected)}};
    const json put{{"request_put", {{"key", key_}, {"value", value_of(next)}}}};
    const json get{{"request_range", {{"key", key_}}}};
    const json transaction{{"compare", json::array({compare})},
                           {"success", json::array({put, get})},
                           {"failure", json::array({get})}};
    return post("/v3/kv/txn", transaction, [](const json& reply) {
      return roster_in(reply.at("responses").back().at("response_range"));
    });
  }

 private:
  struct Endpoint {
    Address address;
    std::unique_ptr<httplib::ClientImpl> http;
  };

  static std::unique_ptr<httplib::ClientImpl> connect(const Address& address,
                                                      const ArbiterSettings& settings) {
    std::unique_ptr<httplib::ClientImpl> http;
    if (settings.tls) {
      http = std::make_unique<httplib::SSLClient>(address.host, address.port, settings.certificate,
                                                  settings.key);
      if (!settings.ca.empty()) http->set_ca_cert_path(settings.ca.c_str());
    } else {
      http = std::make_unique<httplib::ClientImpl>(address.host, address.port);
    }
    if (!http->is_valid())
      throw std::runtime_error("--etcd-cert and --etcd-key must be PEM files that belong together");
    http->set_keep_alive(true);
    http->set_tcp_nodelay(true);
    http->set_connection_timeout(arbiter_timeout);
    http->set_read_timeout(arbiter_timeout);
    http->set_write_timeout(arbiter_timeout);
    return http;
  }

  static std::string cause_of(httplib::Error error) {
    if (error == httplib::Error::SSLServerVerification)
      return "its certificate is not trusted: see --etcd-ca";
    if (error == httplib::Error::SSLConnection)
      return "the TLS handshake failed: see --etcd-cert and --etcd-key";
    if (error == httplib::Error::Read || error == httplib::Error::Write) {
      return "it does not answer, or hung up. If it wants TLS, see --etcd-ca, --etcd-cert and --etcd-key";
    }
    return "it cannot be reached";
  }

  // Stays with an endpoint for as long as it works.
  Roster post(const std::string& path, const json& request, Roster (*read_reply)(const json&)) {
    std::vector<std::string> failures(endpoints_.size());
    for (std::size_t tries = 0; tries < endpoints_.size();
         ++tries, current_ = (current_ + 1) % endpoints_.size()) {
      const Endpoint& endpoint = endpoints_[current_];
      try {
        const httplib::Result result = endpoint.http->Post(path, request.dump(), "application/json");
        if (!result) throw std::runtime_error(cause_of(result.error()));
        if (result->status == 200) return read_reply(json::parse(result->body));
        throw std::runtime_error(
            fmt::format("HTTP {} {}", result->status, trim(result->body).substr(0, 200)));
      } catch (const std::exception& error) {
        failures[current_] = fmt::format("{}: {}", endpoint.address.text(), error.what());
      }
    }
    std::string text = "the arbiter, etcd, cannot be used";
    for (const std::string& failure : failures) text += "; " + escaped(failure);
    throw ArbiterError(text);
  }

  std::string key_;
  std::vector<Endpoint> endpoints_;
  std::size_t current_ = 0;
};

}  // namespace

std::unique_ptr<Arbiter> make_etcd_client(const ArbiterSettings& settings) {
  return std::make_unique<EtcdClient>(settings);
}

}  // namespace baton::broker

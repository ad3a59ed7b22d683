#include "broker/arbiter/etcd_gateway.h"

#include <fmt/core.h>
#include <openssl/ssl.h>

#include <fstream>

#include "common/base/text.h"

namespace baton::broker {
namespace {

using nlohmann::json;

// libcurl reads the files only when it connects, and a mistake in them should stop the start.
void check_tls_files(const ArbiterSettings& settings) {
  for (const std::filesystem::path& file : {settings.ca, settings.certificate, settings.key}) {
    if (file.empty() || std::ifstream(file)) continue;
    throw std::runtime_error(
        fmt::format("cannot read {}, for etcd's TLS: {}", quoted(file.string()), errno_text(errno)));
  }
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> tls(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  if (!settings.ca.empty() && SSL_CTX_load_verify_file(tls.get(), settings.ca.c_str()) != 1) {
    throw std::runtime_error(
        fmt::format("--etcd-ca: there is no certificate in {}: name the authority's PEM file",
                    quoted(settings.ca.string())));
  }
  if (settings.certificate.empty()) return;
  if (SSL_CTX_use_certificate_chain_file(tls.get(), settings.certificate.c_str()) != 1 ||
      SSL_CTX_use_PrivateKey_file(tls.get(), settings.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(tls.get()) != 1)
    throw std::runtime_error("--etcd-cert and --etcd-key must be PEM files that belong together");
}

// It is read at each login, so a new password needs no restart.
std::string password_in(const std::filesystem::path& file) {
  std::ifstream stream(file);
  if (!stream)
    throw std::runtime_error(
        fmt::format("--etcd-password-file: cannot read {}: {}", quoted(file.string()), errno_text(errno)));
  std::string line;
  std::getline(stream, line);
  if (line.ends_with('\r')) line.pop_back();
  if (line.empty())
    throw std::runtime_error(
        fmt::format("--etcd-password-file: the first line of {} is empty", quoted(file.string())));
  return line;
}

std::string cure_for(long status, std::string_view message) {
  const auto says = [message](std::string_view words) {
    return message.find(words) != std::string_view::npos;
  };
  if (says("space exceeded")) return "Compact and defragment etcd, and then run etcdctl alarm disarm";
  if (says("user name is empty") || says("invalid user ID"))
    return "See --etcd-user and --etcd-password-file";
  if (says("permission denied")) return "Give the user a role that may read and write the prefix /baton/";
  if (says("CommonName"))
    return "With users enabled, --etcd-cert must have no common name. Log in with --etcd-user";
  if (status == 404)
    return "If this is etcd, its JSON gateway is off: set enable-grpc-gateway to true in its config file";
  if (status == 503 && !says("etcdserver:")) {
    return "Its JSON gateway cannot reach etcd itself. With client-cert-auth, the certificate in its "
           "cert-file must allow "
           "clientAuth too, and come from its trusted-ca-file";
  }
  return {};
}

json body_of(const HttpClient::Response& response) {
  json body = json::parse(response.body, nullptr, false);
  if (response.status == 200) {
    if (!body.is_object()) throw std::runtime_error("its answer is not etcd's");
    return body;
  }
  const bool has_message = body.is_object() && body["message"].is_string();
  const std::string message =
      has_message ? body["message"].get<std::string>() : std::string(trim(response.body));
  const std::string cure = cure_for(response.status, message);
  throw std::runtime_error(
      fmt::format("HTTP {} {}{}", response.status, message.substr(0, 200), cure.empty() ? "" : ". " + cure));
}

}  // namespace

void check_etcd_files(const ArbiterSettings& settings) {
  if (settings.tls) check_tls_files(settings);
  if (!settings.user.empty()) password_in(settings.password_file);
}

EtcdGateway::EtcdGateway(ArbiterSettings settings, const std::atomic<bool>& interrupted)
    : settings_(std::move(settings)) {
  check_etcd_files(settings_);
  for (const Address& address : settings_.endpoints)
    endpoints_.push_back({HttpClient(address, settings_, interrupted)});
}

// It stays with an address for as long as that works.
Roster EtcdGateway::call(const std::string& path, const json& request, ReadReply read_reply,
                         Patience::Call call) {
  std::vector<std::string> causes(endpoints_.size());
  for (std::size_t tries = 0; tries < endpoints_.size();
       ++tries, current_ = (current_ + 1) % endpoints_.size()) {
    try {
      return read_reply(call_at(endpoints_[current_], path, request.dump(), call));
    } catch (const std::exception& error) {
      causes[current_] = error.what();
    }
  }
  std::string text = "the arbiter, etcd, cannot be used";
  for (std::size_t index = 0; index < causes.size(); ++index) {
    const bool is_repeat = index != 0 && causes[index] == causes[index - 1];
    text += "; " + escaped(endpoints_[index].http.address().text() + ": " +
                           (is_repeat ? "likewise" : causes[index]));
  }
  throw ArbiterError(text);
}

json EtcdGateway::call_at(Endpoint& endpoint, const std::string& path, const std::string& body,
                          Patience::Call call) {
  if (settings_.user.empty() || !endpoint.token.empty()) {
    const HttpClient::Response response = endpoint.http.post(path, body, endpoint.token, call);
    // A token expires, and goes stale when any user or role changes.
    const bool is_stale =
        response.status == 401 ||
        (response.status != 200 && response.body.find("auth store is old") != std::string::npos);
    if (settings_.user.empty() || !is_stale) return body_of(response);
  }
  log_in(endpoint);
  return body_of(endpoint.http.post(path, body, endpoint.token, call));
}

// An etcd that has no users yet takes anyone, so the flags can be added before they are enabled.
void EtcdGateway::log_in(Endpoint& endpoint) const {
  endpoint.token.clear();
  const json request{{"name", settings_.user}, {"password", password_in(settings_.password_file)}};
  const HttpClient::Response response =
      endpoint.http.post("/v3/auth/authenticate", request.dump(), {}, Patience::Call::slow);
  if (response.body.find("authentication is not enabled") != std::string::npos) return;
  endpoint.token = escaped(body_of(response).value("token", ""));
}

}  // namespace baton::broker

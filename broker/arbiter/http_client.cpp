#include "broker/arbiter/http_client.h"

#include <curl/curl.h>
#include <fmt/core.h>
#include <poll.h>

#include <array>

#include "common/system/clock.h"

namespace baton::broker {
namespace {

using Lines = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

Lines lines_of(std::initializer_list<std::string> texts) {
  curl_slist* lines = nullptr;
  for (const std::string& text : texts) {
    if (!text.empty()) lines = curl_slist_append(lines, text.c_str());
  }
  return {lines, curl_slist_free_all};
}

std::size_t keep_body(const char* bytes, std::size_t /*one*/, std::size_t count, std::string* body) {
  constexpr std::size_t largest_body = 1 << 20;
  return body->append(bytes, count).size() <= largest_body ? count : 0;
}

int should_stop(const std::atomic<bool>* interrupted, curl_off_t /*to_get*/, curl_off_t /*got*/,
                curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  return *interrupted ? 1 : 0;
}

// libcurl's own words are left out where they would differ from one try to the next, and so flood the log.
std::string cause_of(CURLcode code, const char* detail, bool uses_tls) {
  switch (code) {
    case CURLE_COULDNT_CONNECT:
      return "it cannot be reached";
    case CURLE_OPERATION_TIMEDOUT:
      return "it does not answer";
    case CURLE_PEER_FAILED_VERIFICATION:
      return fmt::format("its certificate is not trusted: see --etcd-ca ({})", detail);
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SSL_CERTPROBLEM:
      return fmt::format("the TLS handshake failed: see --etcd-cert and --etcd-key ({})", detail);
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
      return uses_tls ? "it hung up. If it wants a client certificate, see --etcd-cert and --etcd-key"
                      : "it hung up. If it wants TLS, see --etcd-ca, --etcd-cert and --etcd-key";
    default:
      return *detail != '\0' ? detail : curl_easy_strerror(code);
  }
}

}  // namespace

void HttpClient::Cleanup::operator()(void* handle) const { curl_easy_cleanup(handle); }

HttpClient::HttpClient(Address address, const ArbiterSettings& settings, const std::atomic<bool>& interrupted)
    : address_(std::move(address)),
      settings_(settings),
      interrupted_(interrupted),
      lookup_(address_, looked_up_) {
  [[maybe_unused]] static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
}

void HttpClient::open() {
  curl_.reset(curl_easy_init());
  CURL* curl = curl_.get();
  if (curl == nullptr) throw std::runtime_error("libcurl cannot start");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_PROXY, "");  // A proxy that is set for the web must not come between.
  curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_body);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, should_stop);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &interrupted_);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  if (!settings_.ca.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, settings_.ca.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, static_cast<const char*>(nullptr));  // Trust no other authority.
  }
  if (!settings_.certificate.empty()) {
    curl_easy_setopt(curl, CURLOPT_SSLCERT, settings_.certificate.c_str());
    curl_easy_setopt(curl, CURLOPT_SSLKEY, settings_.key.c_str());
  }
}

// The entry for CURLOPT_RESOLVE. Only the first lookup is waited for, so after that a name server that stalls
// cannot delay a failover.
std::string HttpClient::known_addresses(Time deadline) {
  if (!address_.needs_lookup()) return {};
  lookup_.poll();
  if (lookup_.addresses().empty()) {
    looked_up_->clear();
    lookup_.refresh();
    pollfd bell{looked_up_->fd(), POLLIN, 0};
    if (!lookup_.poll()) poll(&bell, 1, poll_timeout(deadline, BootClock::now()));
    lookup_.poll();
  }
  if (lookup_.addresses().empty()) throw std::runtime_error(lookup_.failure());
  std::string entry = fmt::format("{}:{}:", address_.host, address_.port);
  for (const Address& found : lookup_.addresses())
    entry += (found.is_ipv6() ? "[" + found.host + "]" : found.host) + ",";
  entry.pop_back();
  return entry;
}

HttpClient::Response HttpClient::post(const std::string& path, const std::string& body,
                                      const std::string& authorization, Patience::Call call) {
  if (!curl_) call = Patience::Call::slow;
  const Duration allowed = patience_.for_a(call);
  const Lines resolved = lines_of({known_addresses(BootClock::now() + allowed)});
  const Lines headers = lines_of(
      {"Content-Type: application/json", authorization.empty() ? "" : "Authorization: " + authorization});
  const std::string url = fmt::format("{}://{}{}", settings_.tls ? "https" : "http", address_.text(), path);
  Response response;
  std::array<char, CURL_ERROR_SIZE> detail{};

  if (!curl_) open();
  CURL* curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_RESOLVE, resolved.get());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response.body);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail.data());
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(allowed / std::chrono::milliseconds(1)));
  const Time start = BootClock::now();
  const CURLcode code = curl_easy_perform(curl);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, static_cast<char*>(nullptr));

  if (code != CURLE_OK) {
    if (code == CURLE_OPERATION_TIMEDOUT) patience_.ran_out();
    curl_.reset();
    lookup_.refresh();
    throw std::runtime_error(cause_of(code, detail.data(), settings_.tls));
  }
  patience_.answered(call, BootClock::now() - start);
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
  return response;
}

}  // namespace baton::broker

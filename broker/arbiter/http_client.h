#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "broker/arbiter/arbiter.h"
#include "broker/arbiter/patience.h"
#include "common/net/name_lookup.h"

namespace baton::broker {

// Posts JSON to one of etcd's addresses with libcurl, over a connection that it keeps.
class HttpClient {
 public:
  struct Response {
    long status = 0;
    std::string body;
  };

  HttpClient(Address address, const ArbiterSettings& settings, const std::atomic<bool>& interrupted);

  [[nodiscard]] const Address& address() const { return address_; }

  // Throws std::runtime_error with the cause if there is no response.
  Response post(const std::string& path, const std::string& body, const std::string& authorization,
                Patience::Call call);

 private:
  struct Cleanup {
    void operator()(void* handle) const;
  };

  void open();
  std::string known_addresses(Time deadline);

  Address address_;
  const ArbiterSettings& settings_;
  const std::atomic<bool>& interrupted_;
  std::shared_ptr<Doorbell> looked_up_ = std::make_shared<Doorbell>();
  NameLookup lookup_;
  std::unique_ptr<void, Cleanup>
      curl_;  // Made anew after a failure, so that it reads the certificates again.
  Patience patience_;
};

}  // namespace baton::broker

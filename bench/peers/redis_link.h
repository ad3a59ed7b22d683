#pragma once

#include <hiredis/hiredis.h>
#include <openssl/ssl.h>

#include <array>
#include <memory>
#include <span>
#include <string>

namespace baton::bench {

// A connection to Redis on loopback. Commands are queued, and go out together when a reply is needed.
class RedisLink {
 public:
  using Reply = std::unique_ptr<redisReply, decltype(&freeReplyObject)>;

  RedisLink(std::uint16_t port, bool tls);

  template <class... Words>
  void send(const Words&... words) {
    std::array starts{std::string_view(words).data()...};
    const std::array sizes{std::string_view(words).size()...};
    queue(starts, sizes.data());
  }

  // Throws for an error.
  Reply receive();

 private:
  void queue(std::span<const char*> starts, const std::size_t* sizes);
  void* receive_over_tls();

  std::unique_ptr<redisContext, decltype(&redisFree)> context_;
  std::unique_ptr<SSL, decltype(&SSL_free)> tls_{nullptr, SSL_free};
  std::string unsent_;  // Only with TLS.
};

}  // namespace baton::bench

// Debian's hiredis has no TLS, so with that it only formats commands and parses replies.
#include "bench/peers/redis_link.h"

#include <stdexcept>

namespace baton::bench {

RedisLink::RedisLink(std::uint16_t port, bool tls) : context_(redisConnect("127.0.0.1", port), redisFree) {
  if (!context_) throw std::bad_alloc();
  if (context_->err != 0) throw std::runtime_error(context_->errstr);
  if (!tls) return;
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> settings(SSL_CTX_new(TLS_client_method()),
                                                                   SSL_CTX_free);
  tls_.reset(SSL_new(settings.get()));
  SSL_set_read_ahead(tls_.get(), 1);  // Or each record takes two reads.
  if (SSL_set_fd(tls_.get(), context_->fd) != 1 || SSL_connect(tls_.get()) != 1)
    throw std::runtime_error("the TLS handshake with Redis failed");
}

void RedisLink::queue(std::span<const char*> starts, const std::size_t* sizes) {
  const auto count = static_cast<int>(starts.size());
  if (!tls_) {
    if (redisAppendCommandArgv(context_.get(), count, starts.data(), sizes) == REDIS_OK) return;
    throw std::runtime_error(context_->errstr);
  }
  char* command = nullptr;
  const auto size = redisFormatCommandArgv(&command, count, starts.data(), sizes);
  if (size < 0) throw std::bad_alloc();
  unsent_.append(command, size);
  redisFreeCommand(command);
}

RedisLink::Reply RedisLink::receive() {
  void* received = tls_ ? receive_over_tls() : nullptr;
  if (!tls_ && redisGetReply(context_.get(), &received) != REDIS_OK)
    throw std::runtime_error(context_->errstr);
  Reply reply(static_cast<redisReply*>(received), freeReplyObject);
  if (reply->type == REDIS_REPLY_ERROR) throw std::runtime_error(reply->str);
  return reply;
}

void* RedisLink::receive_over_tls() {
  if (!unsent_.empty() && SSL_write(tls_.get(), unsent_.data(), static_cast<int>(unsent_.size())) <= 0)
    throw std::runtime_error("cannot write to Redis");
  unsent_.clear();
  void* reply = nullptr;
  while (redisReaderGetReply(context_->reader, &reply) == REDIS_OK && reply == nullptr) {
    std::array<char, 1024> bytes{};
    const int count = SSL_read(tls_.get(), bytes.data(), bytes.size());
    if (count <= 0) break;
    redisReaderFeed(context_->reader, bytes.data(), count);
  }
  if (reply == nullptr) throw std::runtime_error("cannot read from Redis");
  return reply;
}

}  // namespace baton::bench

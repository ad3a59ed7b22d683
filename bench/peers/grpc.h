// Just enough gRPC for etcd's lock service: blocking calls on one HTTP/2 connection, with no thread
// between the caller and the socket.
#pragma once

#include <nghttp2/nghttp2.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "tests/support/harness/fd.h"

namespace baton::bench {

class GrpcChannel {
 public:
  explicit GrpcChannel(std::uint16_t port);
  GrpcChannel(const GrpcChannel&) = delete;
  GrpcChannel& operator=(const GrpcChannel&) = delete;

  // Takes and returns an encoded message. Throws unless the status is OK.
  std::string call(std::string_view method, std::string_view message);

 private:
  struct Call {
    std::string unsent;
    std::string reply;
    std::string status;
    std::string complaint;
    bool ended = false;
  };

  void submit(std::string_view method);
  void flush();
  void receive();

  test::Fd socket_;
  Call call_;
  std::unique_ptr<nghttp2_session, decltype(&nghttp2_session_del)> session_{nullptr, nghttp2_session_del};
};

// Fields of a protobuf message, which is their concatenation.
std::string number_field(int tag, std::uint64_t value);
std::string bytes_field(int tag, std::string_view value);

}  // namespace baton::bench

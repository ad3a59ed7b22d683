#include "bench/peers/grpc.h"

#include <arpa/inet.h>

#include <array>

#include "bench/peers/server.h"

namespace baton::bench {
namespace {

// A message follows a flag for compression, and its size in four bytes.
constexpr std::size_t grpc_prefix_size = 5;

std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string_view as_text(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

nghttp2_nv http2_header(std::string_view name, std::string_view value) {
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
  };
  return {bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
}

std::size_t http2_checked(ssize_t result) {
  if (result < 0) throw std::runtime_error(nghttp2_strerror(static_cast<int>(result)));
  return static_cast<std::size_t>(result);
}

}  // namespace

std::string number_field(int tag, std::uint64_t value) { return static_cast<char>(tag << 3) + varint(value); }

std::string bytes_field(int tag, std::string_view value) {
  return (static_cast<char>(tag << 3 | 2) + varint(value.size())).append(value);
}

GrpcChannel::GrpcChannel(std::uint16_t port) : socket_(dial(port)) {
  nghttp2_session_callbacks* callbacks = nullptr;
  http2_checked(nghttp2_session_callbacks_new(&callbacks));
  nghttp2_session_callbacks_set_on_data_chunk_recv_callback(
      callbacks, [](nghttp2_session*, std::uint8_t, std::int32_t, const std::uint8_t* data, std::size_t size,
                    void* call) {
        static_cast<Call*>(call)->reply += as_text(data, size);
        return 0;
      });
  nghttp2_session_callbacks_set_on_header_callback(
      callbacks, [](nghttp2_session*, const nghttp2_frame*, const std::uint8_t* name, std::size_t name_size,
                    const std::uint8_t* value, std::size_t size, std::uint8_t, void* call) {
        const std::string_view header = as_text(name, name_size);
        if (header == "grpc-status") static_cast<Call*>(call)->status = as_text(value, size);
        if (header == "grpc-message") static_cast<Call*>(call)->complaint = as_text(value, size);
        return 0;
      });
  nghttp2_session_callbacks_set_on_stream_close_callback(
      callbacks, [](nghttp2_session*, std::int32_t, std::uint32_t, void* call) {
        static_cast<Call*>(call)->ended = true;
        return 0;
      });
  nghttp2_session* session = nullptr;
  const int made = nghttp2_session_client_new(&session, callbacks, &call_);
  nghttp2_session_callbacks_del(callbacks);
  http2_checked(made);
  session_.reset(session);
  http2_checked(nghttp2_submit_settings(session, NGHTTP2_FLAG_NONE, nullptr, 0));
}

std::string GrpcChannel::call(std::string_view method, std::string_view message) {
  const std::uint32_t size = htonl(static_cast<std::uint32_t>(message.size()));
  call_ = {};
  call_.unsent.append(1, '\0').append(reinterpret_cast<const char*>(&size), sizeof size).append(message);
  submit(method);
  while (!call_.ended) {
    flush();
    receive();
  }
  if (call_.status != "0") throw std::runtime_error(std::string(method) + " failed: " + call_.complaint);
  return call_.reply.substr(grpc_prefix_size);
}

void GrpcChannel::submit(std::string_view method) {
  const std::array headers = {http2_header(":method", "POST"),
                              http2_header(":scheme", "http"),
                              http2_header(":path", method),
                              http2_header(":authority", "127.0.0.1"),
                              http2_header("content-type", "application/grpc"),
                              http2_header("te", "trailers")};
  nghttp2_data_provider body{};
  body.read_callback = [](nghttp2_session*, std::int32_t, std::uint8_t* out, std::size_t room,
                          std::uint32_t* flags, nghttp2_data_source*, void* call) {
    std::string& unsent = static_cast<Call*>(call)->unsent;
    const std::size_t size = unsent.copy(reinterpret_cast<char*>(out), room);
    if (unsent.erase(0, size).empty()) *flags |= NGHTTP2_DATA_FLAG_EOF;
    return static_cast<ssize_t>(size);
  };
  http2_checked(
      nghttp2_submit_request(session_.get(), nullptr, headers.data(), headers.size(), &body, nullptr));
}

// All the frames in one write.
void GrpcChannel::flush() {
  std::string frames;
  const std::uint8_t* frame = nullptr;
  while (const std::size_t size = http2_checked(nghttp2_session_mem_send(session_.get(), &frame))) {
    frames += as_text(frame, size);
  }
  if (frames.empty()) return;
  if (write(socket_.get(), frames.data(), frames.size()) != std::ssize(frames)) test::throw_errno("write");
}

void GrpcChannel::receive() {
  std::array<std::uint8_t, 4096> bytes{};
  const ssize_t size = read(socket_.get(), bytes.data(), bytes.size());
  if (size <= 0) throw std::runtime_error("the server closed the connection");
  http2_checked(nghttp2_session_mem_recv(session_.get(), bytes.data(), static_cast<std::size_t>(size)));
}

}  // namespace baton::bench

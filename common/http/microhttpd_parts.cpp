#include "common/http/microhttpd_parts.h"

#include <netdb.h>
#include <sys/socket.h>

#include <system_error>

namespace baton {

FileDescriptor listening_socket(const Address& numeric) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(numeric.host.c_str(), std::to_string(numeric.port).c_str(), &hints, &found) != 0) {
    throw std::system_error(EADDRNOTAVAIL, std::generic_category());
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> target(found, freeaddrinfo);
  FileDescriptor listener(socket(target->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "socket");
  const int on = 1;
  setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (bind(listener.get(), target->ai_addr, target->ai_addrlen) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  return listener;
}

MHD_Result queue_response(MHD_Connection* connection, MHD_Response* made, HttpResponse response) {
  const std::unique_ptr<MHD_Response, void (*)(MHD_Response*)> owner(made, MHD_destroy_response);
  if (made == nullptr) return MHD_NO;
  response.headers.emplace_back("Content-Type", response.type);
  for (const auto& [name, value] : response.headers) MHD_add_response_header(made, name, value);
  return MHD_queue_response(connection, response.status, made);
}

MHD_Result queue_response(MHD_Connection* connection, HttpResponse response) {
  MHD_Response* made =
      MHD_create_response_from_buffer(response.body.size(), response.body.data(), MHD_RESPMEM_MUST_COPY);
  return queue_response(connection, made, std::move(response));
}

}  // namespace baton

// The HTTP server by itself.
#include <arpa/inet.h>
#include <sys/resource.h>

#include <array>
#include <set>

#include "common/http/http_server.h"
#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

FileDescriptor ask_server(std::uint16_t port, const std::string& path) {
  FileDescriptor client(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket");
  const sockaddr_in server{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  REQUIRE(connect(client.get(), reinterpret_cast<const sockaddr*>(&server), sizeof server) == 0);
  const std::string request = "GET " + path + " HTTP/1.0\r\n\r\n";
  REQUIRE(write(client.get(), request.data(), request.size()) == std::ssize(request));
  return client;
}

bool is_answered(const FileDescriptor& client) {
  std::array<char, 12> line{};
  return recv(client.get(), line.data(), line.size(), MSG_WAITALL) == std::ssize(line) &&
         std::string_view(line.data(), line.size()).ends_with(" 200");
}

TEST_CASE("the HTTP server holds thousands of long polls on its one thread, and serves others meanwhile") {
  constexpr std::size_t polls = 1900;  // With both ends, that fits the smallest common limit on open files.
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);

  const PortBlock ports;
  const Address address = Address::parse(ports.address());
  const Doorbell news;
  std::atomic<bool> has_happened = false;
  std::atomic<std::size_t> waiting = 0;
  std::set<std::string> seen;
  const HttpServer server(address, polls + 1, news,
                          [&](const HttpRequest& request) -> std::optional<HttpResponse> {
                            if (request.path == "/now" || has_happened) return HttpResponse{};
                            if (seen.emplace(request.path).second) ++waiting;
                            return std::nullopt;
                          });

  std::vector<FileDescriptor> clients;
  while (clients.size() < polls)
    clients.push_back(ask_server(address.port, "/" + std::to_string(clients.size())));
  await("every poll", [&] { return waiting == polls; });
  CHECK(is_answered(ask_server(address.port, "/now")));
  has_happened = true;
  news.ring();
  CHECK(std::ranges::all_of(clients, is_answered));
}

}  // namespace
}  // namespace baton::test

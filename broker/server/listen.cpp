#include "broker/server/listen.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <filesystem>

#include "common/base/text.h"
#include "common/system/posix.h"

namespace baton::broker {
namespace {

[[noreturn]] void cannot_listen(const Address& address, std::string_view why) {
  throw std::runtime_error(fmt::format("cannot listen on {}: {}", escaped(address.text()), why));
}

constexpr std::string_view in_use =
    "the address is already in use. Stop what listens there, or choose another --listen. A member of a group "
    "also takes the next two ports";

// libzmq would replace a live socket, or any file, without a word.
void check_path_is_free(const Address& address) {
  if (!std::filesystem::exists(address.path)) return;
  if (!std::filesystem::is_socket(address.path))
    cannot_listen(address, "a file is in the way. Choose another path");
  const FileDescriptor probe(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "socket");
  sockaddr_un target{.sun_family = AF_UNIX};
  address.path.copy(target.sun_path, sizeof target.sun_path - 1);
  if (connect(probe.get(), reinterpret_cast<const sockaddr*>(&target), sizeof target) == 0 ||
      errno == EAGAIN) {
    cannot_listen(address, in_use);
  }
}

void demand_keys(zmq::socket_t& socket, const KeyPair& own) {
  // ZMQ_ZAP_ENFORCE_DOMAIN, which only the draft API names. Without it, no authenticator would mean no check.
  constexpr int enforce_domain = 93;
  const int on = 1;
  if (zmq_setsockopt(socket.handle(), enforce_domain, &on, sizeof on) != 0) throw zmq::error_t();
  socket.set(zmq::sockopt::curve_server, true);
  socket.set(zmq::sockopt::handshake_ivl, 15'000);
  set_key(socket, ZMQ_CURVE_SECRETKEY, own.secret_key);
}

}  // namespace

void listen_on(zmq::socket_t& socket, const Address& address, const Settings& settings) {
  const Address numeric = address.resolve().front();
  if (!numeric.is_loopback() && !settings.insecure && !settings.key) {
    cannot_listen(address,
                  settings.program == Program::relay
                      ? relay_exposure
                      : "anyone who can reach it could take or evict any lock. Give it keys (see baton "
                        "keygen --help), or on a network that you trust, add --insecure");
  }
  if (numeric.is_ipc()) check_path_is_free(numeric);
  try {
    socket.set(zmq::sockopt::ipv6, numeric.is_ipv6());
    socket.set(zmq::sockopt::backlog, SOMAXCONN);
    // Even without keys, a domain makes libzmq refuse ZMTP 1, which stray HTTP looks like and can abort it.
    socket.set(zmq::sockopt::zap_domain, "baton");
    if (settings.key) demand_keys(socket, *settings.key);
    socket.bind(numeric.endpoint());
  } catch (const zmq::error_t& error) {
    if (error.num() == EADDRINUSE) cannot_listen(address, in_use);
    cannot_listen(address, fmt::format("{}. Give --listen an address of this machine", error.what()));
  }
}

}  // namespace baton::broker

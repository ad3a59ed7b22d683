#include <malloc.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <csignal>

#include "broker/server/descriptors.h"
#include "broker/server/log.h"
#include "broker/server/server.h"
#include "common/system/posix.h"

namespace {

// Call it before any thread starts, so that all of them inherit the mask.
baton::FileDescriptor catch_stop_signals() {
  // A closed log and a file size limit are errors to report, not reasons to die.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return {signalfd(-1, &signals, SFD_CLOEXEC), "signalfd"};
}

int run(const baton::broker::Settings& settings, int stop_signals) try {
  using namespace baton::broker;
  if (settings.program == Program::broker) serve(settings, stop_signals);
  if (settings.program == Program::witness) serve_as_witness(settings, stop_signals);
  if (settings.program == Program::relay) serve_as_relay(settings, stop_signals);
  if (settings.program == Program::gateway) serve_as_gateway(settings, stop_signals);
  return 0;
} catch (const std::exception& error) {
  if (!settings.log.json) throw;
  baton::broker::log_failure(error.what());
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace baton::broker;
  // Or glibc saves up small freed blocks, and merges a million of them in one long stall.
  mallopt(M_MXFAST, 0);
  try {
    auto parsed = read_settings(argc, argv);
    if (const int* exit_code = std::get_if<int>(&parsed)) return *exit_code;
    auto& settings = std::get<Settings>(parsed);
    settings.limits.direct_sessions = make_room_for_sessions();
    settings.relay.most_clients = std::min(settings.relay.most_clients, settings.limits.direct_sessions);
    const baton::FileDescriptor stop_signals = catch_stop_signals();
    const Logging logging(settings.log);
    return run(settings, stop_signals.get());
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "batond: %s\n", error.what()));
    return 1;
  }
}

#pragma once

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>

namespace baton::broker {

// Takes one from a signalfd that is readable. SIGHUP asks for a reload, and any other for a stop.
inline bool next_signal_is_reload(int signals) {
  signalfd_siginfo signal{};
  return read(signals, &signal, sizeof signal) > 0 && signal.ssi_signo == SIGHUP;
}

}  // namespace baton::broker

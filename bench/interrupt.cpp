#include "bench/interrupt.h"

#include <csignal>
#include <initializer_list>

namespace baton::bench {
namespace {

volatile std::sig_atomic_t caught = 0;

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    (void)std::signal(number, [](int signal) { caught = signal; });
  }
  // hiredis would otherwise die without a word on writing to a dead server.
  (void)std::signal(SIGPIPE, SIG_IGN);
}

void throw_if_interrupted() {
  if (caught != 0) throw Interrupted{caught};
}

}  // namespace baton::bench

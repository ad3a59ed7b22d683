// Turns Ctrl-C and its kin into an exception, so that destructors stop the servers and remove their data.
#pragma once

namespace baton::bench {

struct Interrupted {
  int signal = 0;
};

void catch_interrupts();
void throw_if_interrupted();

}  // namespace baton::bench

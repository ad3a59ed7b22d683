// The subcommands. Each returns its exit code, or throws.
#pragma once

#include "client/cli/arguments.h"

namespace baton::cli {

// run/run.cpp
int run(const Arguments& given);

// flock/flock.cpp
int run_flock(const Arguments& arguments);

// detached.cpp
int acquire(const Arguments& arguments);
int renew(const Arguments& arguments);
int release(const Arguments& arguments);

// jobs.cpp
int define(const Arguments& arguments);
int undefine(const Arguments& arguments);
int throttle(const Arguments& arguments);

// oversight.cpp
int check(const Arguments& arguments);
int list(const Arguments& arguments);

// history.cpp
int history(const Arguments& arguments);

// interventions.cpp
int evict(const Arguments& arguments);
int revoke(const Arguments& arguments);
int pause(const Arguments& arguments);
int resume(const Arguments& arguments);

// keygen.cpp
int keygen(const Arguments& arguments);

// services.cpp
int relay(const Arguments& arguments);
int gateway(const Arguments& arguments);

// watch.cpp
int watch(const Arguments& arguments);

// brokers.cpp
int status(const Arguments& arguments);
int switchover(const Arguments& arguments);
int promote(const Arguments& arguments);
int reconfigure(const Arguments& arguments);

}  // namespace baton::cli

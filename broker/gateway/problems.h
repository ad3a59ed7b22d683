// How the gateway says no: as RFC 9457 problem details.
#pragma once

#include <baton/error.h>

#include "common/http/http_server.h"

namespace baton::gateway {

// Thrown for what the gateway itself refuses. What the library or the broker refuses is an Error.
struct Rejection {
  unsigned status;
  const char* code;
  std::string detail;  // It names the cause and the cure.
};

HttpResponse problem_for(const Rejection& rejection);
HttpResponse problem_for(const Error& error);

}  // namespace baton::gateway

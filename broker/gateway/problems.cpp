#include "broker/gateway/problems.h"

#include <microhttpd.h>

#include "broker/gateway/bodies.h"
#include "client/src/names.h"

namespace baton::gateway {
namespace {

unsigned status_for(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
      return 400;
    case ErrorCode::not_permitted:
      return 403;
    case ErrorCode::busy:
    case ErrorCode::timeout:
    case ErrorCode::deadlock:
    case ErrorCode::superseded:
    case ErrorCode::already_done:
    case ErrorCode::revoked:
      return 409;
    case ErrorCode::lost:
      return 410;
    case ErrorCode::limit_exceeded:
      return 429;
    case ErrorCode::unavailable:
    case ErrorCode::cancelled:
    case ErrorCode::closed:
    case ErrorCode::storage:
    case ErrorCode::protocol:
    case ErrorCode::no_majority:
      break;
  }
  return 503;
}

}  // namespace

HttpResponse problem_for(const Rejection& rejection) {
  HttpResponse response = json_response({{"type", "about:blank"},
                                         {"title", MHD_get_reason_phrase_for(rejection.status)},
                                         {"status", rejection.status},
                                         {"detail", rejection.detail},
                                         {"code", rejection.code}});
  response.status = rejection.status;
  response.type = "application/problem+json";
  if (response.status == 401) response.headers.emplace_back("WWW-Authenticate", R"(Bearer realm="Baton")");
  if (response.status == 429 || response.status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

HttpResponse problem_for(const Error& error) {
  return problem_for(Rejection{status_for(error.code()), name_of(error.code()), error.what()});
}

}  // namespace baton::gateway

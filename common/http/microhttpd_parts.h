// What the servers that use libmicrohttpd share.
#pragma once

#include <microhttpd.h>

#include "common/http/http_server.h"

namespace baton {

// Throws std::system_error. The library would bind the port itself, but would not say why that failed.
FileDescriptor listening_socket(const Address& numeric);

// Takes over `made`, which may be null, and gives it the response's status and headers.
MHD_Result queue_response(MHD_Connection* connection, MHD_Response* made, HttpResponse response);
MHD_Result queue_response(MHD_Connection* connection, HttpResponse response);

}  // namespace baton

#pragma once

namespace baton::gateway {

// The text of openapi.json, which the build puts into the program.
extern const char* const openapi_text;

}  // namespace baton::gateway

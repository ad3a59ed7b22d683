#pragma once

#include <string>

namespace baton::test {

// The path of a program of this build, such as "batond" or "baton".
inline std::string program(const std::string& name) { return BATON_BIN_DIR "/" + name; }

}  // namespace baton::test

#include "tests/support/faults.h"

namespace baton::test {

Environment Faults::env() const {
  return {{"LD_PRELOAD", BATON_FAULT_SHIM},
          {"FAULT_SWITCHES", switches_.path()},
          {"ASAN_OPTIONS", "verify_asan_link_order=0"}};
}

void Faults::set(const std::string& name, const std::string& value) {
  std::filesystem::create_symlink(value, switches_ / "next");
  std::filesystem::rename(switches_ / "next", switches_ / name);
}

}  // namespace baton::test

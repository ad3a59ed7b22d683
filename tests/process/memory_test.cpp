#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

long resident_kib(pid_t pid) {
  const std::string status = read_file("/proc/" + std::to_string(pid) + "/status");
  return std::stol(status.substr(status.find("VmRSS:") + 6));
}

TEST_CASE("memory levels off while a million names are used once each") {
  // AddressSanitizer would otherwise set freed memory aside.
  const Environment env = {{"ASAN_OPTIONS", "quarantine_size_mb=0:malloc_context_size=0"}};
  Broker broker({.env = env});
  Worker worker(broker.address(), {.session_timeout = long_lease, .env = env});
  constexpr int tenth = 100'000;
  constexpr int batch = volume(tenth);
  const auto churn = [&](const std::string& prefix) {
    REQUIRE(worker.ask("churn " + prefix + "/ " + std::to_string(batch)) == std::to_string(batch));
  };

  // The warm-up is never scaled down. AddressSanitizer's allocator takes that long to fill its size
  // classes, and grows by 5 MB meanwhile.
  for (int used = 0; used < tenth; used += batch) churn("warm-up-" + std::to_string(used));
  const long broker_before = resident_kib(broker.process().pid());
  const long worker_before = resident_kib(worker.pid());

  for (int part = 0; part < 9; ++part) churn(std::to_string(part));
  // Keeping even one pointer for each of 900,000 names would take 7 MB.
  CHECK(resident_kib(broker.process().pid()) - broker_before < 4096);
  CHECK(resident_kib(worker.pid()) - worker_before < 4096);
  CHECK(eventually([&] { return broker.status().holds == 0; }));
}

}  // namespace
}  // namespace baton::test

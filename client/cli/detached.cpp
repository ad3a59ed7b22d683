// The subcommands for holds that outlive the process that took them.
#include <baton/client.h>

#include "client/cli/commands.h"
#include "client/cli/json.h"
#include "client/cli/output.h"
#include "client/cli/waiting.h"

namespace baton::cli {

int acquire(const Arguments& arguments) {
  const std::string& name = arguments.names.front();
  Waiter waiter(arguments);
  DetachedPermits taken;
  const DetachedHold& hold = taken.hold;
  try {
    waiter.wait([&](AcquireOptions options) {
      if (!options.ttl) options.ttl = std::chrono::seconds(30);
      taken = waiter.client().acquire_detached_permits(name, options);
    });
    print(arguments.json ? acquire_json(name, taken) : hold.handle + '\n');
  } catch (...) {
    // Nobody has the handle, so nobody else could release it.
    if (!hold.handle.empty()) waiter.client().release_detached(hold.handle);
    throw;
  }
  return exit_code::ok;
}

int renew(const Arguments& arguments) {
  Client(arguments.client).renew_detached(arguments.handle, arguments.acquire.ttl);
  return exit_code::ok;
}

int release(const Arguments& arguments) {
  Client(arguments.client).release_detached(arguments.handle);
  return exit_code::ok;
}

}  // namespace baton::cli

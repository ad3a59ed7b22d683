#pragma once

#include <baton/options.h>

#include "common/net/keys.h"
#include "tests/support/harness/files.h"

namespace baton::bench {

// One key for the brokers and their witness, and one for their clients.
class BatonKeys {
 public:
  BatonKeys() {
    write_new_key_files(folder_ / "client");
    write_new_key_files(folder_ / "broker");
    test::write_file(
        config(), "key = 'broker.key'\nkeys = [{name = 'bench', public_key = 'client.pub', role = 'admin'}]");
  }

  [[nodiscard]] std::string config() const { return folder_ / "batond.toml"; }

  void give_to(ClientOptions& options) const {
    options.key = folder_ / "client.key";
    options.broker_keys = {folder_ / "broker.pub"};
  }

 private:
  test::TempDir folder_;
};

}  // namespace baton::bench

#pragma once

#include <baton/baton.h>

#include <csignal>

#include "tests/support/daemon.h"
#include "tests/support/programs.h"

namespace baton::test {

// A folder of key files, each made by `baton keygen` when it is first named.
class Keys {
 public:
  [[nodiscard]] std::string file(const std::string& name, const char* suffix) const {
    const std::string stem = folder_ / name;
    if (!std::filesystem::exists(stem + ".key")) run({program("baton"), "keygen", stem});
    return stem + suffix;
  }

  [[nodiscard]] std::string entry(const std::string& name, const std::string& role,
                                  const std::string& prefix = {}) const {
    return "[[keys]]\nname = '" + name + "'\npublic_key = '" + file(name, ".pub") + "'\nrole = '" + role +
           "'\n" + (prefix.empty() ? "" : "prefixes = ['" + prefix + "']\n");
  }

  [[nodiscard]] Client client(const std::string& name, const std::vector<std::string>& brokers,
                              const std::vector<std::string>& broker_keys = {"broker"}) const {
    ClientOptions options{.brokers = brokers, .key = file(name, ".key")};
    for (const std::string& key : broker_keys) options.broker_keys.push_back(file(key, ".pub"));
    return Client(options);
  }

 private:
  TempDir folder_;
};

// A broker or a witness that has a key.
class KeyedDaemon final : public Daemon {
 public:
  KeyedDaemon(const Keys& keys, const std::string& own, const std::string& entries, bool witness = false)
      : Daemon({}), own_(keys.file(own, ".key")), witness_(witness) {
    configure(entries);
  }

  void configure(const std::string& text) const {
    write_file(folder_ / "config.toml", "key = '" + own_ + "'\n" + text);
  }

  void reload(const std::string& text, const std::string& answer = "reloaded") {
    const int before = times_logged(answer);
    configure(text);
    process().signal(SIGHUP);
    await("the reload", [&] { return times_logged(answer) > before; });
  }

  [[nodiscard]] std::vector<std::string> command() const override {
    std::vector<std::string> argv = {
        program("batond"), "--listen", address(), "--data", data(), "--config", folder_ / "config.toml"};
    if (witness_) argv.insert(argv.begin() + 1, "witness");
    argv.insert(argv.end(), flags.begin(), flags.end());
    return argv;
  }

  std::vector<std::string> flags;

 private:
  TempDir folder_;
  std::string own_;
  bool witness_;
};

}  // namespace baton::test

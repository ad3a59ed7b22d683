// The broker's config file, and how it ranks against flags and variables.
#include "common/net/keys.h"
#include "tests/support/fixtures.h"

namespace baton::test {
namespace {

struct ConfigFolder {
  ConfigFolder() {
    for (const char* name : {"broker", "billing"}) write_new_key_files(folder / name);
    write_file(folder / "http-password", "open sesame\r\n");
  }

  [[nodiscard]] Outcome check(const std::string& text, std::vector<std::string> args = {},
                              const Environment& env = {}) const {
    write_file(file, text);
    args.insert(args.begin(), program("batond"));
    args.insert(args.end(), {"--config", file, "--check-config"});
    return run(args, {.env = env});
  }

  TempDir folder;
  std::string file = folder / "batond.toml";
};

TEST_CASE_METHOD(ConfigFolder,
                 "the sample config is valid, also with each example in force, and is complete") {
  std::string sample = read_file(BATON_SOURCE_DIR "/packaging/batond.toml");
  CHECK(check(sample).code == 0);
  for (std::size_t at = 0; (at = sample.find("\n#", at)) != std::string::npos; ++at) {
    if (sample[at + 2] != ' ') sample.erase(at + 1, 1);
  }
  const Outcome outcome = check(sample);
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out, Contains("valid") && Contains(file));

  const std::string help = run({program("batond"), "--help"}).out;
  for (std::size_t at = help.find("--listen"); (at = help.find("\n  --", at)) != std::string::npos;) {
    at += 5;
    std::string name = help.substr(at, help.find(' ', at) - at);
    std::replace(name.begin(), name.end(), '-', '_');
    CHECK_THAT(sample, Contains("\n" + name + " = "));
  }
}

TEST_CASE_METHOD(ConfigFolder, "a mistake in the config names the file, the line and the cure") {
  const std::string key = "key = 'broker.key'\n[[keys]]\nname = 'a'\npublic_key = 'billing.pub'\n";
  const auto [text, line, cure] = GENERATE_COPY(table<std::string, int, std::string>({
      {"\nlisen = 'a:1'", 2, "The nearest is listen"},
      {"session_timeout = 5", 1, "The nearest is max_session_timeout"},
      {"# note\nlog_level = 'inof'", 2, "The nearest is info"},
      {"max_session_timeout = '25h'", 1, "from 100ms to 24h"},
      {"max_session_timeout = 5s", 1, "straight quotes"},
      {"max_message_bytes = '64KiB'", 1, "from 1MiB"},
      {"max_queued_bytes = '8 MB'", 1, "The nearest is MiB"},
      {"max_sessions = -1", 1, "whole number from 1"},
      {"listen = 7411", 1, "127.0.0.1:7411"},
      {"listen = ['a', 'b']", 1, "not a list"},
      {"listen = '0.0.0.0'", 1, "--insecure"},
      {"data = 'a'\nDATA = 'b'", 2, "already set"},
      {"[limits]\na = 1", 1, "settings go at the top"},
      {"\n\npeer = ['127.0.0.1:1']", 3, "needs an --arbiter"},
      {"insecure = true\nhttp = '0.0.0.0'", 2, "--http-password-file"},
      {"[[keys]]\nname = 'a'\npublic_key = 'billing.pub'\nrole = 'user'", 1, "own secret key"},
      {key, 3, "has no role"},
      {key + "role = 'admn'", 5, "The nearest is admin"},
      {key + "prefix = 'a/'", 5, "The nearest is prefixes"},
      {key + "prefixes = []", 5, "leave the line out"},
      {key + "role = 'user'\n[[keys]]\nname = 'a'", 7, "its own name"},
      {key + "role = 'user'\n[[keys]]\npublic_key = 'billing.pub'", 7, "'a' has this key too"},
  }));
  const Outcome outcome = check(text);
  CHECK(outcome.code == 64);
  CHECK_THAT(outcome.err, Contains(file + ":" + std::to_string(line) + ":") && Contains(cure));
}

TEST_CASE_METHOD(ConfigFolder, "no mistake in the config shows a secret") {
  const std::string secret = read_file(folder / "broker.key").substr(0, 77);
  for (const std::string& text :
       {secret, "key = " + secret, "listen = '" + secret + ":x'", "log_level = '" + secret + "'",
        secret + " = 1", "key = '" + secret.substr(0, 60) + "'", "[[keys]]\npublic_key = '" + secret + "'",
        std::string("http_password = 'sesame'"), std::string("http_password_file = 'sesame'"),
        std::string("http_password = fsesame")}) {
    const Outcome outcome = check(text);
    CHECK(outcome.code == 64);
    CHECK_THAT(outcome.err, !Contains(secret.substr(20, 8)) && !Contains("sesa"));
  }
}

TEST_CASE_METHOD(ConfigFolder, "a flag beats a variable, which beats the config as people save it") {
  write_file(file, "\xEF\xBB\xBF  Max-Session-Timeout\t=\" 7 S \"  # Short.\r\n\r\nLOG_LEVEL='Debug'");
  BrokerOptions options{.env = {{"BATON_CONFIG", file}, {"BATON_KEY", "a client's"}}};
  const int cap = GENERATE(7, 8, 9);
  if (cap >= 8) options.env["BATON_MAX_SESSION_TIMEOUT"] = "8s";
  if (cap >= 9) options.args = {"--max-session-timeout", "9s"};
  const Broker broker(options);
  CHECK_THROWS_WITH(broker.client({.session_timeout = 30s}).acquire("a"),
                    Contains("cap of " + std::to_string(cap) + "s"));
}

TEST_CASE_METHOD(ConfigFolder, "a witness reads a config too, whose paths are relative to it") {
  CHECK_THAT(check("replication = 'sync'", {"witness"}).err, Contains("a witness has no such setting"));
  write_file(file, "listen = 'ipc://witness.sock'\ndata = 'state'");
  Process witness({program("batond"), "witness", "--config", file});
  CHECK(eventually([&] { return witness.err().find("listening") != std::string::npos; }));
  CHECK(std::filesystem::is_socket(folder / "witness.sock"));
  CHECK(std::filesystem::is_directory(folder / "state"));
}

}  // namespace
}  // namespace baton::test

#include "common/net/keys.h"
#include "tests/http/web.h"

namespace baton::test {

TEST_CASE_METHOD(Served, "the HTTP port serves the page with a strict policy, and is read-only") {
  const Page page = web.get("/", "Host: localhost\r\nAccept-Encoding: br, gzip\r\nRange: bytes=0-1,0-1");
  CHECK(page.status == 200);
  CHECK_THAT(page.body, Contains("<title>Baton</title>"));
  CHECK_THAT(page.head, Contains("Content-Security-Policy: default-src 'none'") && !Contains("unsafe"));
  CHECK_THAT(web.get("/dashboard.js").head, Contains("text/javascript"));
  CHECK(web.get("/healthz").body == "ok\n");
  CHECK(web.get("/readyz").body == "primary\n");
  CHECK(web.get("/../../etc/passwd").status == 404);
  CHECK(web.get("/api/locks?filter=" + std::string(1025, 'x')).status == 400);
  CHECK(web.ask("POST /api/locks HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n").status == 405);
  CHECK(web.ask("GET / HTTP/1.1\r\nnonsense\r\n\r\n").status == 400);
  CHECK(web.ask("nonsense\r\n\r\n").status == 0);  // What is not HTTP at all gets a hang-up.
  CHECK(web.get("/", "Cookie: " + std::string(20'000, 'x')).status == 431);
}

TEST_CASE("a long Range header is ignored by a broker with small stacks") {
  const Broker broker({.start = false});
  std::vector<std::string> command = broker.command();
  // As much as a thread gets when the limit is "unlimited".
  command.insert(command.begin(), {"/bin/sh", "-c", "ulimit -s 2048 && exec \"$@\"", "sh"});
  const Process process(command);
  const Web web(broker.port());
  REQUIRE(eventually([&] { return web.get("/readyz").status == 200; }));
  CHECK(web.get("/healthz", "rANGe: bytes=" + std::string(8000, '1') + "-").body == "ok\n");
}

TEST_CASE("the HTTP port answers only to numbers, localhost and the names that it was given") {
  const Broker broker({.args = {"--http-hosts", "Locks.Example"}});
  const Web web(broker.port());
  for (const std::string host : {"127.0.0.1:9", "[::1]:9", "[::1]", "LOCALHOST", "locks.example.:443"}) {
    CAPTURE(host);
    CHECK(web.get("/api/locks", "Host: " + host).status == 200);
  }
  for (const std::string host : {"other.example", "localhost.other.example", "127.0.0.1.example:9", ":9"}) {
    CAPTURE(host);
    CHECK(web.get("/api/locks", "Host: " + host).status == 403);
  }
  CHECK_THAT(web.get("/metrics", "Host: other.example").body, Contains("--http-hosts"));
}

TEST_CASE("an HTTP password guards all but the health checks") {
  const TempDir folder;
  write_file(folder / "password", "open:sesame\r\n");
  const Broker broker({.args = {"--http-password-file", folder / "password"}});
  const Web web(broker.port());
  for (const std::string path : {"/", "/metrics", "/api/vitals", "/api/locks", "/api/history?name=a"}) {
    CAPTURE(path);
    CHECK_THAT(web.get(path).head, Contains("401") && Contains("WWW-Authenticate: Basic"));
    CHECK(web.get(path, "Authorization: Basic bWU6b3BlbjpzZXNhbWU=").status == 200);  // me:open:sesame
    CHECK(web.get(path, "Authorization: Basic bWU6b3BlbjpzZXNhbQ==").status == 401);  // me:open:sesam
    CHECK(web.get(path, "Authorization: Basic bWU6").status == 401);                  // me:
    CHECK(web.get(path, "Authorization: Basic ?").status == 401);
  }
  CHECK(web.get("/healthz").status == 200);
  CHECK(web.get("/readyz").status == 200);
  CHECK_THAT(broker.log(), !Contains("sesame"));
}

TEST_CASE("a broker with keys shows names over HTTP only if it is told to") {
  const TempDir folder;
  write_new_key_files(folder / "broker");
  write_new_key_files(folder / "client");
  write_file(folder / "batond.toml",
             "key = 'broker.key'\n[[keys]]\nname = 'client'\npublic_key = 'client.pub'\nrole = 'user'\n");
  const Broker broker({.args = {"--config", folder / "batond.toml"}, .start = false});
  const Web web(broker.port());
  std::vector<std::string> command = broker.command();
  const bool is_told = GENERATE(false, true);
  if (is_told) command.push_back("--http=127.0.0.1:" + std::to_string(web.port));
  const Process process(command);
  REQUIRE(eventually([&] { return web.get("/readyz").status == 200; }));
  CHECK(web.get("/metrics").status == 200);
  for (const char* path :
       {"/", "/lock", "/api/vitals", "/api/locks", "/api/lock?name=a", "/api/history?name=a"})
    CHECK(web.get(path).status == (is_told ? 200 : 403));
}

TEST_CASE_METHOD(Served, "an HTTP address that is taken is an error if given, and otherwise a warning") {
  const std::string taken = "127.0.0.1:" + std::to_string(web.port);
  const Outcome refused = run(Broker({.args = {"--http", taken}, .start = false}).command());
  CHECK(refused.code == 1);
  CHECK_THAT(refused.err, Contains(taken) && Contains("in use"));

  Broker second({.start = false});
  const Fd squatter = listen_on(Web(second.port()).port);
  second.start();
  CHECK(second.client().try_acquire("job"));
  CHECK(eventually([&] { return occurrences(second.log(), "cannot serve HTTP") == 1; }));

  const Broker third({.args = {"--http", "off"}});
  CHECK_FALSE(connect_to(Web(third.port()).port));
}

TEST_CASE_METHOD(Served, "idle and slow HTTP clients do not keep a health check waiting") {
  std::vector<Fd> crowd;
  for (int index = 0; index < 100; ++index) {
    crowd.push_back(connect_to(web.port));
    if (index % 2 == 0) send_text(crowd.back(), "GET / HTTP/1.1\r\nHo");
  }
  CHECK(web.get("/healthz").status == 200);
  // It was answered before these had timed out, and the oldest made room.
  send_text(crowd.back(), "GET /healthz HTTP/1.0\r\n\r\n");
  CHECK(read_page(crowd.back()).status == 200);
  send_text(crowd[1], "GET /healthz HTTP/1.0\r\n\r\n");
  CHECK(read_page(crowd[1]).status == 0);
}

}  // namespace baton::test

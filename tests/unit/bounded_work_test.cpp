#include "broker/sessions/triage.h"
#include "common/wire/outbox.h"
#include "tests/support/catch.h"

namespace baton::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a receiver that is silent gets one frame at a time, ever more rarely, until it answers") {
  Outbox<wire::Event> outbox;
  for (wire::Id id = 1; id <= limits::items_in_flight; ++id) outbox.push(wire::Lost{id});
  Time now(1s);
  const auto frames_sent = [&] {
    int count = 0;
    for (std::vector<wire::Event> items; outbox.send(items, now) != 0;) ++count;
    return count;
  };
  int frames = frames_sent();
  for (const Time end = now + 60s; now < end; frames += frames_sent())
    outbox.repeat_if_due(now = outbox.resend_at());
  CHECK(frames < 2 * 16 + 45);  // With no backoff it would be 3,840.
  outbox.acknowledge(limits::items_per_frame, now);
  CHECK(frames_sent() == 15);
  CHECK(outbox.resend_at() == now + resend_interval);
}

TEST_CASE("those who failed together try again at different times") {
  std::set<Duration> pauses;
  for (std::uint64_t seed = 0; seed < 100; ++seed) pauses.insert(backoff(250ms, 9, 1s, seed));
  CHECK(pauses.size() > 50);
  CHECK(*pauses.begin() >= 750ms);
  CHECK(*pauses.rbegin() <= 1s);
}

TEST_CASE("under overload heartbeats and releases go first, and connections take turns at new work") {
  broker::Triage triage;
  const auto frame_of = [](const wire::Request& request, std::size_t count) {
    return wire::ClientFrame(wire::Requests{.heartbeat = true, .items = std::vector(count, request)});
  };
  const wire::ClientFrame flood = frame_of(wire::Acquire{}, limits::items_per_frame);
  triage.begin_turn();
  int taken = 0;
  while (triage.takes_now({"flooder"}, flood) && taken < 100) ++taken;
  CHECK(taken == 8);
  for (int count = 0; count < 10'000; ++count) {
    const auto heartbeat = triage.defer({{"flooder"}, flood});
    REQUIRE((heartbeat && std::get<wire::Requests>(*heartbeat).items.empty()));
  }
  CHECK(triage.takes_now({"holder"}, frame_of(wire::Release{}, 1)));
  CHECK(triage.takes_now({"returning"},
                         wire::Requests{.items = {wire::ListHold{}, wire::Attach{}, wire::Watch{}}}));
  CHECK(triage.takes_now({"flooder"}, frame_of(wire::Release{}, 0)));
  CHECK_FALSE(triage.takes_now({"flooder"}, frame_of(wire::Release{}, 1)));
  CHECK_FALSE(triage.takes_now({"flooder"}, wire::Check{}));
  REQUIRE_FALSE(triage.takes_now({"polite"}, frame_of(wire::Acquire{}, 1)));
  triage.defer({{"polite"}, frame_of(wire::Acquire{}, 1)});
  CHECK_FALSE(triage.next());

  std::vector<std::string> order;
  while (triage.has_work()) {
    triage.begin_turn();
    while (const auto work = triage.next()) order.push_back(work->route.connection);
  }
  CHECK(order.at(1) == "polite");
  CHECK(order.size() < 1000);
}

TEST_CASE("a connection that speaks for many clients cannot fill the broker's backlog") {
  broker::Triage triage;
  for (const char* relay : {"first", "second", "third"}) {
    for (std::uint64_t client = 1; client <= 1000; ++client)
      triage.defer({{relay, client}, wire::Open{}, nullptr, 100'000});
  }
  triage.defer({{"polite"}, wire::Open{}});
  std::string last;
  while (triage.has_work()) {
    triage.begin_turn();
    while (const auto work = triage.next()) last = work->route.connection;
  }
  CHECK(last == "polite");
}

}  // namespace
}  // namespace baton::test

#pragma once

#include "client/core/claims.h"
#include "client/core/core.h"
#include "client/core/watches.h"

namespace baton::client {

// A client of one broker, or of one group with one primary.
class GroupCore final : public Core {
 public:
  GroupCore(Config config, Time now) : context_{std::move(config), now} {}

  void advance(Time now) override;
  void flush() override;
  [[nodiscard]] Time deadline() const override;
  Output& output() override { return context_.output; }

  Id acquire(Wish&& wish) override;
  void cancel(Id call) override;
  Id renew(Id entry, std::optional<Duration> ttl) override {
    return start([&](Id call) { claims_.renew(entry, call, ttl); });
  }
  Id release(Id entry) override {
    return start([&](Id call) { claims_.release(entry, call); });
  }
  void release_unconfirmed(Id entry) override { claims_.release(entry, 0); }
  [[nodiscard]] Duration remaining(Id entry) override { return claims_.remaining(entry); }
  [[nodiscard]] bool is_lost(Id entry) override { return claims_.is_lost(entry); }

  Id connect() override {
    return start([&](Id call) { calls_.connect(call); });
  }
  Id check(const std::string& name, wire::Token token) override { return query(wire::Check{0, name, token}); }
  Id status() override { return query(wire::Status{}); }
  GroupCore& group_for(Feature /*feature*/) override { return *this; }

  // The outcome of each has the hold's token.
  Id convert(Id entry, bool shared) {
    return start([&](Id call) { claims_.convert(entry, call, shared); });
  }
  Id raise(Id entry, wire::Token token) {
    return start([&](Id call) { claims_.raise(entry, call, token); });
  }

  // Ends the entry. Its outcome is that of an acquire, whose id names the new one.
  Id sleep(Id entry, const std::string& condition, std::optional<Duration> timeout) {
    return start([&](Id call) { claims_.sleep(entry, call, condition, timeout); });
  }
  Id notify(Id entry, const std::string& condition, bool all) {
    return start([&](Id call) { claims_.notify(entry, call, condition, all); });
  }

  Watches& watches() { return watches_; }

  // Each fills in the message's `call`.
  Id request(auto request) {
    return start([&](Id call) {
      request.call = call;
      calls_.request(call, request);
    });
  }
  Id query(auto query, std::optional<Link> to = {}) {
    return start([&](Id call) {
      query.call = call;
      calls_.query(call, query, to);
    });
  }

  // Whether a primary is known, and has answered lately whatever it was sent.
  [[nodiscard]] bool is_reachable() const { return locator_.is_answering(); }
  [[nodiscard]] bool is_held_up(Id wait) { return claims_.outage_for(wait).has_value(); }
  [[nodiscard]] const std::string& problem() const { return locator_.problem(); }
  [[nodiscard]] wire::Epoch epoch() const { return locator_.epoch(); }

  void stop_waiting() override { claims_.fail_waits(closed_error(), true); }
  [[nodiscard]] Time gives_back_until() const override { return calls_.gives_back_until(); }
  void close() override;
  [[nodiscard]] bool is_closed() const override { return calls_.empty() || !locator_.primary(); }

  void receive(Link link, wire::BrokerFrame frame) override;
  void greeted(Link link) override;
  void send_failed(Link link) override { locator_.doubt(link); }
  void link_down(Link link) override { locator_.note_down(link); }
  void note_problem(Link /*link*/, std::string problem) override {
    locator_.note_problem(std::move(problem));
  }
  void garbled(Link link, const Error& error) override;

 private:
  Id start(const auto& begin) {
    const Id call = context_.next_id();
    begin(call);
    return call;
  }

  void handle(Link link, const wire::Events& frame);
  void handle(Link link, const wire::Opened& opened);
  void handle(Link link, const wire::Refused& refused);
  void handle(Link link, const wire::Report& report);
  bool is_current(Link link, wire::Epoch epoch);
  void begin_epoch();
  void lose_session(std::string_view why);
  void fail_everything(const Error& error);
  void refuse_new_work(const Error& error);

  Context context_;
  Locator locator_{context_};
  Session session_{context_, locator_};
  Calls calls_{context_, locator_, session_};
  Farewells farewells_{context_, calls_};
  Claims claims_{context_, locator_, session_, calls_, farewells_};
  Watches watches_{context_, session_};
};

}  // namespace baton::client

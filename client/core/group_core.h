#pragma once

#include "client/core/core.h"
#include "client/core/waits.h"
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

  Id next_id() override { return context_.next_id(); }

  Id acquire(ClaimSpec&& spec) override;
  void cancel(Id call) override;
  Id renew(Id hold, std::optional<Duration> ttl) override {
    return start([&](Id call) { holds_.renew(hold, call, ttl); });
  }
  Id release(Id hold) override {
    return start([&](Id call) { let_go(hold, call); });
  }
  void release_unconfirmed(Id hold) override { let_go(hold, 0); }
  [[nodiscard]] Duration remaining(Id hold) override { return holds_.remaining(hold); }
  [[nodiscard]] bool is_lost(Id hold) override { return holds_.is_lost(hold); }
  [[nodiscard]] const ClaimSpec& spec_of(Id claim) override { return table_.find(claim)->spec; }
  [[nodiscard]] wire::Token token_of(Id hold) override { return table_.find(hold)->token; }

  [[nodiscard]] const Claim* find_hold(Id hold) override {
    const Claim* claim = table_.find(hold);
    return claim != nullptr && !claim->waiting() ? claim : nullptr;
  }

  Id connect() override {
    return start([&](Id call) { calls_.connect(call); });
  }
  Id check(const std::string& name, wire::Token token) override { return query(wire::Check{0, name, token}); }
  Id status() override { return query(wire::Status{}); }
  GroupCore& group_for(Feature /*feature*/) override { return *this; }

  Id convert(Id hold, bool shared) override {
    return start([&](Id call) { holds_.convert(hold, call, shared); });
  }
  Id sleep(Id hold, const std::string& condition, std::optional<Duration> timeout) override {
    return start([&](Id call) { waits_.sleep(hold, call, condition, timeout); });
  }
  Id notify(Id hold, const std::string& condition, bool all) override {
    return start([&](Id call) { holds_.notify(hold, call, condition, all); });
  }

  // Raises the hold's token, and so the group's counter.
  Id raise(Id hold, wire::Token token) {
    return start([&](Id call) { holds_.raise(hold, call, token); });
  }
  Id mark_done(Id hold) {
    return start([&](Id call) { holds_.mark_done(hold, call); });
  }
  // Whatever its outcome, the hold must still be released.
  Id detach(Id hold, Duration ttl) {
    return start([&](Id call) { holds_.detach(hold, call, ttl); });
  }
  [[nodiscard]] Duration grace(const Claim& hold) const { return holds_.grace(hold); }
  void give_back(const Secret& handle) { calls_.give_back(handle); }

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
  [[nodiscard]] bool is_held_up(Id wait) { return waits_.outage_for(wait).has_value(); }
  [[nodiscard]] const std::string& problem() const { return locator_.problem(); }
  [[nodiscard]] wire::Epoch epoch() const { return locator_.epoch(); }

  void stop_waiting() override { waits_.fail_all(closed_error(), true); }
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
  void let_go(Id hold, Id call) {
    if (!holds_.release(hold, call)) waits_.release_sleeper(hold);
  }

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
  void run_claim_timers();
  void begin_epoch();
  void lose_session(std::string_view why);
  void fail_everything(const Error& error);
  void refuse_new_work(const Error& error);

  Context context_;
  Locator locator_{context_};
  Session session_{context_, locator_};
  Calls calls_{context_, locator_, session_};
  EndedSessions ended_sessions_{context_, calls_};
  ClaimTable table_;
  Holds holds_{context_, session_, calls_, ended_sessions_, table_};
  Waits waits_{context_, locator_, session_, calls_, table_, holds_};
  Watches watches_{context_, session_};
};

}  // namespace baton::client

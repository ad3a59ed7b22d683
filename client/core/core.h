#pragma once

#include "client/core/claims.h"

namespace baton::client {

// The whole client, less its sockets, threads and clock. The shell calls advance() with a fresh time, then
// makes calls and reports frames, then calls flush() and carries out output(). A call returns an id, and
// its Outcome comes later under that id.
class Core {
 public:
  Core(Config config, Time now) : context_{std::move(config), now} {}
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;

  void advance(Time now);
  void flush();
  [[nodiscard]] Time deadline() const;
  Output& output() { return context_.output; }

  // The id of a granted acquire goes on to name its entry.
  Id acquire(Wish&& wish);
  void cancel(Id acquire) { claims_.cancel(acquire); }
  Id renew(Id entry, std::optional<Duration> ttl);
  Id release(Id entry);
  void release_unconfirmed(Id entry) { claims_.release(entry, 0); }
  [[nodiscard]] Duration remaining(Id entry) { return claims_.remaining(entry); }
  [[nodiscard]] bool is_lost(Id entry) { return claims_.is_lost(entry); }

  Id connect();

  // Each fills in the message's `call`.
  Id request(auto request) {
    request.call = context_.next_id();
    calls_.request(request.call, request);
    return request.call;
  }
  Id query(auto query, std::optional<Link> to = {}) {
    query.call = context_.next_id();
    calls_.query(query.call, query, to);
    return query.call;
  }

  // Fails every call and loses every hold. Only what tells the broker so goes on, until is_closed().
  void close();
  [[nodiscard]] bool is_closed() const { return calls_.empty() || !locator_.primary(); }

  void receive(Link link, wire::BrokerFrame frame);
  void greeted(Link link);
  void send_failed(Link link) { locator_.doubt(link); }
  void note_problem(std::string problem) { locator_.note_problem(std::move(problem)); }

  // The link sent something that cannot be read.
  void garbled(Link link, const Error& error);

 private:
  void handle(Link link, const wire::Events& frame);
  void handle(Link link, const wire::Opened& opened);
  void handle(Link link, const wire::Refused& refused);
  void handle(Link link, const wire::Report& report);
  void begin_epoch();
  void lose_session();

  Context context_;
  Locator locator_{context_};
  Session session_{context_, locator_};
  Calls calls_{context_, locator_, session_};
  Farewells farewells_{context_, calls_};
  Claims claims_{context_, locator_, session_, calls_, farewells_};
};

}  // namespace baton::client

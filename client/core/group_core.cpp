#include "client/core/group_core.h"

#include <fmt/core.h>

#include "common/base/overloaded.h"

namespace baton::client {

using wire::Code;

// The lease is looked at before anything else, so that a late acknowledgement never revives a hold.
void GroupCore::advance(Time now) {
  context_.now = now;
  if (session_.is_open() && session_.lease_end() <= now)
    lose_session("no heartbeat was confirmed within the session timeout");
  run_claim_timers();
  calls_.advance();
  watches_.advance();
  locator_.advance(session_.is_open(), session_.is_wanted());
}

void GroupCore::run_claim_timers() {
  if (waits_.deadline() <= context_.now) waits_.give_up_unanswered();
  while (Claim* claim = table_.first_due(context_.now))
    claim->waiting() ? waits_.wake(*claim) : holds_.lose(*claim, "its TTL ran out");
}

void GroupCore::flush() {
  if (locator_.groups().has_conflict(context_.now)) refuse_new_work(locator_.groups().conflict());
  waits_.give_up_unanswered();
  session_.flush();
  calls_.flush();
}

Time GroupCore::deadline() const {
  return std::min({session_.deadline(), table_.deadline(), waits_.deadline(), calls_.deadline(),
                   watches_.deadline(), locator_.deadline()});
}

Id GroupCore::acquire(ClaimSpec&& spec) {
  const Id call = context_.next_id();
  context_.last_id += spec.also.size();
  waits_.acquire(call, std::move(spec));
  return call;
}

void GroupCore::cancel(Id call) {
  waits_.cancel(call);
  watches_.cancel(call);
}

void GroupCore::close() {
  const Error closed = closed_error();
  watches_.fail_all(closed);
  waits_.fail_all(closed, true);
  session_.flush();
  calls_.fail_all(closed, true);
  context_.config.logs = false;  // The rest is what its user asked for.
  if (session_.is_open()) lose_session({});
  session_.forget();
  ended_sessions_.leave_all();
}

void GroupCore::greeted(Link link) {
  locator_.greeted(link);
  calls_.repeat_queries();
}

void GroupCore::garbled(Link link, const Error& error) {
  locator_.doubt(link);
  locator_.note_problem(error.what());
  if (error.code() == ErrorCode::not_permitted) {
    if (locator_.note_denial(link, error)) fail_everything(error);
    return;
  }
  if (context_.config.brokers.size() > 1) return;
  waits_.fail_all(error, false);
  calls_.fail_all(error, true);
}

void GroupCore::fail_everything(const Error& error) {
  watches_.fail_all(error);
  waits_.fail_all(error, true);
  calls_.fail_all(error, true);
  if (!session_.is_open()) session_.forget();
}

// The holds stay, and can be renewed and released. A status is how an operator finds the mistake.
void GroupCore::refuse_new_work(const Error& error) {
  waits_.fail_all(error, true);
  calls_.fail_those_for_any_primary(error);
}

void GroupCore::receive(Link link, wire::BrokerFrame frame) {
  locator_.heard(link);
  const auto answer = [&](const auto& reply) {
    if (is_current(link, reply.epoch)) calls_.receive(link, reply.call, reply);
  };
  std::visit(Overloaded{[](std::monostate) {}, [](const wire::Deliveries&) {},
                        [&](const wire::Answer& reply) { answer(reply); },
                        [&](const wire::Listing& reply) { answer(reply); },
                        [&](const wire::HistoryPage& page) { calls_.receive(link, page.call, page); },
                        [&](const auto& other) { handle(link, other); }},
             frame);
}

void GroupCore::handle(Link /*link*/, const wire::Events& frame) {
  if (!session_.is_open() || frame.session != session_.id() || frame.epoch != session_.epoch()) return;
  for (std::size_t index = session_.receive(frame); index < frame.items.size(); ++index) {
    std::visit(Overloaded{[](std::monostate) {}, [this](const wire::Done& done) { calls_.receive(done); },
                          [this](const wire::Holders& holders) { watches_.receive(holders); },
                          [this](const wire::Denied& denied) {
                            waits_.receive(denied);
                            watches_.receive(denied);
                          },
                          [this](const wire::Lost& lost) { holds_.receive(lost); },
                          [this](const wire::Preempted& preempted) { holds_.receive(preempted); },
                          [this](const auto& event) { waits_.receive(event); }},
               frame.items[index]);
  }
}

// The news of a new epoch may have been lost, and then nothing else would make this client look.
bool GroupCore::is_current(Link link, wire::Epoch epoch) {
  if (epoch != locator_.epoch()) locator_.ask(link);
  return epoch == locator_.epoch();
}

void GroupCore::handle(Link link, const wire::Opened& opened) {
  if (!session_.is_opening(opened.call) || !is_current(link, opened.epoch)) return;
  session_.opened(opened);
  begin_epoch();
}

void GroupCore::handle(Link link, const wire::Refused& refused) {
  const bool about_session =
      session_.is_open() && refused.session == session_.id() && refused.epoch == session_.epoch();
  if (refused.code == Code::not_primary || refused.code == Code::wrong_epoch) {
    if (refused.code == Code::not_primary) locator_.doubt(link);
    if (refused.epoch != locator_.epoch()) locator_.ask(link);
  } else if (refused.code == Code::unknown_session || refused.code == Code::evicted) {
    if (about_session)
      lose_session(refused.code == Code::evicted ? "the session was evicted"
                                                 : "the broker no longer has the session");
  } else if (refused.code == Code::storage && about_session) {
    waits_.fail_stored(error_for(refused.code, refused.text));
    calls_.fail_all(error_for(refused.code, refused.text), false);
  } else if (refused.code == Code::not_permitted && session_.is_opening(refused.call)) {
    fail_everything(error_for(refused.code, refused.text));
  } else if (session_.is_opening(refused.call)) {
    // Waits that an earlier session had queued outlast a full broker or disk, as they would an outage.
    const Error error = error_for(refused.code, refused.text);
    waits_.fail_all(error, refused.code == Code::invalid);
    calls_.fail_all(error, false);
    if (!table_.has_waits() && watches_.empty()) session_.forget();
  } else if (refused.call != 0) {
    calls_.receive(link, refused.call, refused);
  } else if (refused.code == Code::malformed || refused.code == Code::version ||
             refused.code == Code::not_permitted) {
    garbled(link, error_for(refused.code, refused.text));
  }
}

void GroupCore::handle(Link link, const wire::Report& report) {
  if (report.call != 0) return calls_.receive(link, report.call, report);
  if (!locator_.consider(link, report, session_.is_open())) return;
  calls_.repeat_queries();
  session_.resend();
  if (!session_.is_open() || session_.epoch() == report.epoch) return;
  // Another group knows nothing of our holds, and may already have granted them to others.
  session_.epoch().group == report.epoch.group
      ? begin_epoch()
      : lose_session("the broker was replaced by one with another store");
}

void GroupCore::begin_epoch() {
  run_claim_timers();  // A hold that came with its TTL already over must not be listed.
  // To leave such a hold out of the list would free it while its holder is still at work.
  if (table_.has_hold_newer_than(locator_.revision()))
    return lose_session("the broker is now an older release, which does not know the options of a hold");
  session_.begin_epoch(locator_.epoch());
  for (Claim* claim : table_.oldest_first()) {
    if (holds_.must_list(*claim, locator_.revision())) {
      holds_.list(*claim, locator_.revision());
    } else if (claim->waiting()) {
      waits_.list(*claim);
    }
  }
  session_.send(wire::Attach{});
  if (context_.config.parent && locator_.revision() >= wire::Revision::release_0_2)
    session_.send(wire::Nest(*context_.config.parent));
  calls_.epoch_began();
  watches_.epoch_began();
}

void GroupCore::lose_session(std::string_view why) {
  const wire::SessionId id = session_.id();
  context_.log(LogLevel::warning, fmt::format("lost session {} at {}: {}", id, locator_.addresses(), why));
  const Secret secret = session_.secret();
  session_.forget();
  // Every hold is lost, and every wait is made again in a new session.
  std::size_t holds = 0;
  std::vector<Id> waits;
  for (Claim* claim : table_.oldest_first()) {
    if (claim->state == Claim::State::held) holds_.lose(*claim, why);
    if (claim->session == id) ++holds;
    if (claim->state != Claim::State::asked) continue;
    for (std::size_t part = 0; part <= claim->spec.also.size(); ++part) waits.push_back(claim->id + part);
    waits_.ask_in_new_session(*claim);
  }
  ended_sessions_.add(id, secret, holds, waits);
  calls_.session_lost();
  if (!watches_.empty()) session_.want();
}

}  // namespace baton::client

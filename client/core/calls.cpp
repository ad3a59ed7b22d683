#include "client/core/calls.h"

namespace baton::client {
namespace {

template <class Kind, class Message>
const Kind* as(const Message& message) {
  return std::get_if<Kind>(std::get_if<wire::Request>(&message));
}

template <class Kind, class Message>
bool is(const Message& message) {
  return as<Kind>(message) != nullptr;
}

bool is_since_0_2(const auto& message) {
  const auto* query = std::get_if<wire::ClientFrame>(&message);
  if (query != nullptr) {
    return std::holds_alternative<wire::ListDefinitions>(*query) ||
           std::holds_alternative<wire::ListPauses>(*query) ||
           std::holds_alternative<wire::Reconfigure>(*query);
  }
  return is<wire::Define>(message) || is<wire::MarkDone>(message) || is<wire::Detach>(message) ||
         is<wire::Revoke>(message) || is<wire::Pause>(message) || is<wire::Resume>(message);
}

}  // namespace

Calls::Call& Calls::add(Id id, Call call) {
  Call& added = calls_[id] = std::move(call);
  added.began = context_.now;
  deadlines_.set(id, added.give_up_at, context_.now + context_.config.connect_timeout);
  return added;
}

void Calls::request(Id call, wire::Request request, Handler handler) {
  Call& added = add(call, {request, std::move(handler), session_.is_open()});
  if (const auto* define = as<wire::Define>(added.message); define && !definitions_.join(define->name, call))
    return put_off(call, added, never);
  if (added.sent && refuse_if_too_new(call, added)) return;
  session_.want();
  send(std::move(request));
}

// Release 0.1 would refuse the later fields, and has no hold that needs them.
void Calls::send(wire::Request request) {
  if (locator_.revision() < wire::Revision::release_0_2) {
    if (auto* renewal = std::get_if<wire::RenewDetached>(&request))
      *renewal = {renewal->handle, renewal->call, renewal->ttl};
    if (auto* release = std::get_if<wire::ReleaseDetached>(&request)) release->token = 0;
  }
  session_.send(std::move(request));
}

// An older broker would refuse the whole frame.
bool Calls::refuse_if_too_new(Id id, const Call& call) {
  if (locator_.revision() >= wire::Revision::release_0_2 || !is_since_0_2(call.message)) return false;
  finish({.call = id,
          .error = Error(ErrorCode::protocol, "the broker is too old for that: upgrade batond"),
          .was_refused = true});
  return true;
}

void Calls::query(Id call, wire::ClientFrame query, std::optional<Link> to) {
  const bool to_all = std::holds_alternative<wire::Status>(query);
  add(call, {.message = std::move(query), .to = to})
      .reports.resize(to_all ? context_.config.brokers.size() : 0);
  queries_.insert(call);
  new_queries_.push_back(call);
  repeat_queries_at_ = std::min(repeat_queries_at_, context_.now + resend_interval);
}

void Calls::connect(Id call) {
  if (session_.is_open()) return context_.output.outcomes.push_back({.call = call, .session = session_.id()});
  add(call, {});
  session_.want();
}

void Calls::persist(Id call) {
  Call& persistent = calls_.at(call);
  persistent.handler = [](Outcome&) {};
  deadlines_.set(call, persistent.give_up_at, never);
}

void Calls::give_back(const Secret& handle, bool was_used) {
  const Id call = context_.next_id();
  request(call, wire::ReleaseDetached{handle, call, !was_used});
  persist(call);
}

void Calls::receive(const wire::Done& done) {
  Outcome outcome{.call = done.call, .count = done.count, .fates = done.fates};
  const auto call = calls_.find(done.call);
  if (call == calls_.end()) return;
  // One dead client makes a recovery last a session timeout, which the connect timeout need not cover.
  if (done.code == wire::Code::not_ready && is<wire::Define>(call->second.message))
    return put_off(call->first, call->second, context_.now + resend_interval);
  // The first attempt may have freed the hold, and only its answer been lost.
  const bool was_released = done.code == wire::Code::not_held && call->second.is_repeat &&
                            is<wire::ReleaseDetached>(call->second.message);
  // The same goes for a pause or a definition that is no longer there.
  const auto& message = call->second.message;
  if (call->second.is_repeat && (is<wire::Resume>(message) || is<wire::Define>(message))) outcome.count = 1;
  if (done.code != wire::Code::ok && !was_released) outcome.error = error_for(done.code, done.text);
  outcome.was_refused = outcome.error.has_value();
  finish(std::move(outcome));
}

void Calls::put_off(Id id, Call& call, Time until) {
  call.is_put_off = true;
  call.sent = call.is_repeat;
  deadlines_.set(id, call.give_up_at, until);
}

void Calls::take_up(Id id, Call& call) {
  call.is_put_off = false;
  deadlines_.set(id, call.give_up_at, context_.now + context_.config.connect_timeout);
  session_.want();
  if (session_.is_open()) send_again(id, call);
}

void Calls::send_again(Id id, Call& call) {
  if (refuse_if_too_new(id, call)) return;
  call.is_repeat = std::exchange(call.sent, true);
  send(std::get<wire::Request>(call.message));
}

void Calls::receive(Link link, Id call, wire::BrokerFrame reply) {
  if (!queries_.contains(call)) return;
  Call& query = calls_.at(call);
  Outcome outcome{call};
  if (const auto* refused = std::get_if<wire::Refused>(&reply)) {
    // A check waits out a recovery, as a definition does.
    if (refused->code == wire::Code::not_ready &&
        std::holds_alternative<wire::Check>(std::get<wire::ClientFrame>(query.message))) {
      return deadlines_.set(call, query.give_up_at, context_.now + context_.config.connect_timeout);
    }
    outcome.error = error_for(refused->code, refused->text);
  } else if (const auto* answer = std::get_if<wire::Answer>(&reply)) {
    outcome.yes = answer->yes;
  } else if (query.reports.empty()) {
    outcome.replies.push_back(std::move(reply));
  } else {
    query.reports[link] = std::move(reply);
    deadlines_.set(call, query.give_up_at, std::min(query.give_up_at, context_.now + straggler_wait));
    for (const wire::BrokerFrame& report : query.reports) {
      if (report.index() == 0) return;
    }
    outcome.replies = std::move(query.reports);
  }
  finish(std::move(outcome));
}

void Calls::repeat_queries() {
  if (!queries_.empty()) repeat_queries_at_ = context_.now;
}

void Calls::epoch_began() {
  for (const Id id : ids()) {
    Call& call = calls_.at(id);
    if (call.message.index() == 0) {
      finish({.call = id, .session = session_.id()});
    } else if ((is<wire::Evict>(call.message) || is<wire::Revoke>(call.message)) && call.sent) {
      // A second one could hit the next holder.
      finish(
          {id, Error(ErrorCode::unavailable, std::string("the broker changed during the ") +
                                                 (is<wire::Evict>(call.message) ? "eviction" : "revocation") +
                                                 ": list the lock to see whether it happened")});
    } else if (std::holds_alternative<wire::Request>(call.message) && !call.is_put_off) {
      send_again(id, call);
    }
  }
}

void Calls::session_lost() {
  for (const Id id : ids()) {
    const auto& message = calls_.at(id).message;
    if (is<wire::Renew>(message) || is<wire::Convert>(message) || is<wire::Raise>(message) ||
        is<wire::MarkDone>(message)) {
      finish({id, Error(ErrorCode::lost, "the session ended before the broker answered")});
    } else if (is<wire::Release>(message)) {
      finish({id, Error(ErrorCode::unavailable, "the session ended before the release was confirmed")});
    } else if (!queries_.contains(id)) {
      session_.want();
    }
  }
}

void Calls::fail_all(const Error& error, bool everything) {
  for (const Id id : ids()) {
    if (everything || (!queries_.contains(id) && calls_.at(id).give_up_at != never)) finish({id, error});
  }
}

void Calls::fail_those_for_any_primary(const Error& error) {
  for (const Id id : ids()) {
    const Call& call = calls_.at(id);
    if (!call.handler && call.reports.empty()) finish({id, error});
  }
}

void Calls::advance() {
  while (deadlines_.first() <= context_.now) give_up(deadlines_.first_id(), calls_.at(deadlines_.first_id()));
}

void Calls::give_up(Id id, Call& call) {
  if (call.is_put_off) return take_up(id, call);
  if (!call.reports.empty()) return finish({.call = id, .replies = std::move(call.reports)});
  if (!queries_.contains(id) && session_.patient_until() > context_.now) {
    return deadlines_.set(id, call.give_up_at, session_.patient_until());
  }
  const Error error = locator_.unavailable(context_.config.connect_timeout);
  const auto* define = as<wire::Define>(call.message);
  if (define == nullptr) return finish({id, error});
  // Those behind it have had no deadline, and would otherwise each wait as long again.
  for (const Id behind : definitions_.calls_for(define->name)) {
    if (behind == id || calls_.at(behind).began + context_.config.connect_timeout <= context_.now)
      finish({behind, error});
  }
}

void Calls::flush() {
  if (repeat_queries_at_ <= context_.now) {
    new_queries_.assign(queries_.begin(), queries_.end());
    repeat_queries_at_ = queries_.empty() ? never : context_.now + resend_interval;
  }
  for (const Id id : new_queries_) {
    if (!queries_.contains(id) || (locator_.primary() && refuse_if_too_new(id, calls_.at(id)))) continue;
    send_query(calls_.at(id));
  }
  new_queries_.clear();
}

void Calls::send_query(Call& call) {
  const auto& query = std::get<wire::ClientFrame>(call.message);
  for (Link link = 0; link < context_.config.brokers.size(); ++link) {
    if (call.reports.empty() ? link == (call.to ? call.to : locator_.primary())
                             : call.reports[link].index() == 0) {
      locator_.send(link, query);
    }
  }
}

Time Calls::deadline() const { return std::min(deadlines_.first(), repeat_queries_at_); }

Time Calls::gives_back_until() const {
  Time until;
  for (const auto& [id, call] : calls_) {
    if (call.sent && call.handler && is<wire::ReleaseDetached>(call.message))
      until = std::max(until, call.began + context_.config.connect_timeout);
  }
  return until;
}

void Calls::finish(Outcome outcome) {
  auto node = calls_.extract(outcome.call);
  if (node.empty()) return;
  Call& call = node.mapped();
  queries_.erase(outcome.call);
  deadlines_.set(outcome.call, call.give_up_at, never);
  if (const auto* define = as<wire::Define>(call.message)) {
    if (const Id next = definitions_.leave(define->name, outcome.call))
      put_off(next, calls_.at(next), context_.now);
  }
  if (call.handler) return call.handler(outcome);
  context_.output.outcomes.push_back(std::move(outcome));
}

std::vector<Id> Calls::ids() const {
  std::vector<Id> ids;
  ids.reserve(calls_.size());
  for (const auto& [id, call] : calls_) ids.push_back(id);
  return ids;
}

}  // namespace baton::client

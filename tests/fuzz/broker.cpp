// An input is a script for a few clients, a clock and a disk. The clients follow the protocol well enough for
// their requests to be applied, but may put anything in the fields.
#include "common/base/overloaded.h"
#include "tests/fuzz/broker_rig.h"
#include "tests/fuzz/broker_values.h"
#include "tests/fuzz/driver.h"

namespace baton::fuzz {
namespace {

using namespace std::chrono_literals;
using namespace wire;

const Goal opened("a session opened");
const Goal granted("a grant");
const Goal granted_later("a grant after a wait");
const Goal granted_together("a grant of several names");
const Goal granted_detached("a detached grant");
const Goal notified("a grant to a sleeper");
const Goal deadlock("a deadlock was broken");
const Goal watched("a watch saw holders");
const Goal evicted("an eviction");
const Goal reattached("a hold was released in a later epoch");
const Goal converted("a conversion");
const Goal renewed("a renewal");
const Goal renewed_detached("a renewal by handle");
const Goal released_detached("a release by handle");
const Goal defined("a definition");
const Goal revoked("a revocation");
const Goal paused("a pause");
const Goal raised("a token was raised");

// A hold or a wait, as its client remembers it.
struct Asked {
  Acquire request;
  Stamp since{};
  bool slept = false;
  std::uint64_t rank = 0;
  Token token = 0;
  Epoch granted_in;
};

struct Client {
  broker::Route route;
  Secret secret;
  SessionId session = 0;
  Epoch epoch;
  bool attached = false;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  Id last_id = 0;
  std::map<Id, Asked> claims;
  std::map<Id, const Goal*> calls;  // What each shows if it succeeds.
};

bool is_part_of_list(const Request& request) {
  return std::holds_alternative<ListHold>(request) || std::holds_alternative<ListWait>(request) ||
         std::holds_alternative<Attach>(request);
}

class Script {
 public:
  explicit Script(std::string_view bytes) : values_(bytes) {}

  void run() {
    while (!values_.empty()) {
      step(clients_.at(values_.below(clients_.size())));
      if (!values_.one_in(4)) rig_.settle();
    }
    rig_.check_nothing_leaks();
  }

 private:
  void step(Client& client) {
    if (client.session == 0) return open(client);
    if (client.epoch != epoch_ || !client.attached) {
      if (!values_.one_in(4)) return attach(client);
    }
    const unsigned choice = values_.below(64);
    if (choice < 18) return send(client, acquire(client));
    if (choice < 44) return send(client, other_request(client));
    if (choice < 54) return rig_.pass(values_.span());
    if (choice < 57) return rig_.send(client.route, query(client));
    if (choice < 59) return rig_.disconnect(std::exchange(client.route, new_route()));
    if (choice < 61) return void(rig_.disk = static_cast<Rig::Disk>(values_.below(5) % 3));
    if (choice < 62) return open(client);
    rig_.restart(values_.span());
    ++epoch_.number;
  }

  // Every third is through a relay.
  broker::Route new_route() {
    return ++routes_ % 3 == 0 ? broker::Route{"relay", routes_} : broker::Route{std::to_string(routes_)};
  }

  // Mostly a new session, and sometimes a repeat.
  void open(Client& client) {
    if (!client.secret || !values_.one_in(4)) {
      client = {new_route(), {{1, static_cast<std::uint8_t>(routes_)}}};
    }
    const Duration timeout = values_.duration(values_.one_in(4) ? 500ms : 10s);
    rig_.send(client.route, Open{1, client.secret, stamp(), timeout, values_.text("me"), values_.one_in(8)});
    rig_.settle();
    if (client.session != 0 && !client.attached && !values_.one_in(8)) attach(client);
  }

  void attach(Client& client) {
    if (std::exchange(client.epoch, epoch_) != epoch_) client.sent = client.received = 0;
    client.attached = false;
    for (const auto& [id, claim] : client.claims) {
      if (!values_.one_in(16)) send(client, listed(id, claim));
    }
    while (values_.one_in(8)) {
      const Token token = values_.one_in(2) ? last_token_ : 0;
      send(client, listed(known_id(client), {{0, values_.terms()}, stamp(), false, 0, token}));
    }
    send(client, Attach{});
    client.attached = true;
  }

  Request listed(Id id, const Asked& claim) {
    const Terms terms = values_.one_in(16) ? values_.terms() : claim.request.terms;
    const Stamp since = values_.duration(claim.since);
    if (claim.token != 0 && !values_.one_in(8))
      return ListHold{id,
                      terms,
                      values_.number(claim.token),
                      since,
                      values_.duration(terms.ttl),
                      values_.one_in(2) ? Slots{values_.text("1")} : Slots{}};
    return ListWait{id, terms, claim.request.once, since, values_.number(claim.rank), claim.request.also};
  }

  Acquire acquire(Client& client) {
    Acquire request{values_.number(client.last_id + 1), values_.terms(), values_.one_in(8),
                    values_.more_names()};
    client.last_id += 1 + request.also.size();
    client.claims.insert({request.id, {request, stamp()}});
    return request;
  }

  Sleep sleep(Client& client, Id hold) {
    const auto known = client.claims.extract(hold);
    const Terms terms = known && !values_.one_in(8) ? known.mapped().request.terms : values_.terms();
    const Id id = values_.number(++client.last_id);
    client.claims.insert({id, {{id, terms}, stamp(), known && known.mapped().token != 0}});
    return {id, terms, hold, values_.condition()};
  }

  Release release(Client& client, Id id) {
    const auto known = client.claims.extract(id);
    const bool is_old = known && known.mapped().token != 0 && known.mapped().granted_in != client.epoch;
    return {id, is_old ? call(client, &reattached) : values_.below(2), values_.one_in(4)};
  }

  Revoke revoke(Client& client) {
    Revoke request{values_.name(), call(client, &revoked)};
    if (values_.one_in(4)) request.token = values_.number(last_token_);
    if (values_.one_in(4)) (values_.one_in(2) ? request.holder : request.waiter) = values_.text("me");
    request.grace = values_.duration(values_.span());
    request.force = values_.one_in(2);
    return request;
  }

  Request other_request(Client& client) {
    static_assert(std::variant_size_v<Request> == 24, "send the new kind of request too");
    const Id id = known_id(client);
    switch (values_.below(32)) {
      case 0:
        return client.claims.erase(id), Cancel{id};
      case 1:
        return Renew{id, call(client, &renewed), values_.duration(values_.span())};
      case 2:
      case 26:
        return RenewDetached{known_handle(), call(client, &renewed_detached), values_.duration(0s),
                             values_.number(last_token_), values_.one_in(2)};
      case 3:
        return ReleaseDetached{known_handle(), call(client, &released_detached), values_.one_in(2),
                               values_.number(last_token_)};
      case 4:
        return Evict{values_.name(), 1};
      case 5:
      case 6:
        return Convert{id, call(client, &converted), values_.one_in(2)};
      case 7:
      case 8:
        return sleep(client, id);
      case 9:
        return Wake{id};
      case 10:
      case 11:
        return Notify{id, values_.condition(), values_.one_in(2)};
      case 12:
        return Watch{values_.number(values_.below(2)), values_.name()};
      case 13:
        return Unwatch{values_.number(values_.below(2))};
      case 14:
        return Raise{id, call(client, &raised), values_.number(last_token_ + (1U << values_.below(22)))};
      case 15:
        return Nest{values_.name(), values_.number(last_token_ - values_.below(4))};
      case 16:
      case 17:
        return Define{values_.name(), call(client, &defined), values_.definition()};
      case 18:
      case 19:
        return MarkDone{id, values_.below(2)};
      case 20:
        return Detach{id, values_.below(2), values_.handle(), values_.duration(values_.span())};
      case 21:
      case 22:
        return revoke(client);
      case 23:
        return Pause{values_.one_in(8) ? "" : values_.name(), call(client, &paused), values_.text("why")};
      case 24:
      case 25:
        return Resume{values_.one_in(4) ? "" : values_.name(), 1};
      default:
        return release(client, id);
    }
  }

  ClientFrame query(Client& client) {
    switch (values_.below(10)) {
      case 8:
        return ListPauses{1, values_.text("")};
      case 7:
        return ListDefinitions{1, values_.text(""), values_.text("")};
      case 0:
        return Status{1, values_.one_in(2)};
      case 1:
        return Check{1, values_.name(), values_.number(last_token_)};
      case 2:
        return List{1, values_.text(""), values_.one_in(2), values_.number(1000)};
      case 3:
        return Switchover{1, values_.number(epoch_.number)};
      case 4:
        return Promote{1, values_.number(epoch_.number)};
      case 5:
        return Leave{1, values_.number(client.session), client.secret};
      case 6:
        return Leave{1, client.session, client.secret, {known_id(client), known_id(client)}};
      default:
        return frame_of(client);
    }
  }

  Requests frame_of(const Client& client) {
    return {client.epoch, client.session, client.secret, stamp(), true, client.received, client.sent + 1};
  }

  // An odd frame goes before the true one, so that the stream has no gap.
  void send(Client& client, const Request& request) {
    Requests frame = frame_of(client);
    frame.items.push_back(request);
    if (values_.one_in(16)) {
      Requests odd = frame;
      odd.session = values_.number(odd.session);
      odd.stamp = values_.duration(odd.stamp);
      odd.ack = values_.number(odd.ack);
      odd.first = values_.number(odd.first);
      odd.items.resize(values_.one_in(32) ? limits::items_per_frame + 1 : 1);
      rig_.send({clients_.at(values_.below(clients_.size())).route.connection + "'"}, odd);
    }
    rig_.send(client.route, frame);
    if (client.attached != is_part_of_list(request)) ++client.sent;  // Otherwise it is refused.
  }

  Id known_id(const Client& client) {
    const std::size_t place = values_.below(std::max<std::size_t>(client.claims.size(), 1));
    return values_.number(client.claims.empty() ? 1 : std::next(client.claims.begin(), place)->first);
  }

  Secret known_handle() { return values_.one_in(4) ? values_.handle() : last_handle_; }

  static Id call(Client& client, const Goal* goal) {
    client.calls[++client.last_id] = goal;
    return client.last_id;
  }

  [[nodiscard]] Stamp stamp() const { return rig_.now().time_since_epoch(); }

  void receive(Client& client, const BrokerFrame& frame) {
    if (const auto* welcome = std::get_if<Opened>(&frame)) {
      opened.reach();
      epoch_ = welcome->epoch;
      client.session = welcome->session;
    } else if (const auto* refusal = std::get_if<Refused>(&frame)) {
      if (refusal->code == Code::evicted) evicted.reach();
      if (refusal->code == Code::unknown_session) client.session = 0;
    } else if (const auto* events = std::get_if<Events>(&frame)) {
      std::uint64_t number = events->first;
      for (const Event& event : events->items) {
        if (number++ != client.received + 1) continue;
        ++client.received;
        receive(client, event);
      }
    }
  }

  void receive(Client& client, const Event& event) {
    std::visit(Overloaded{[&](const Granted& grant) { take(client, grant); },
                          [&](const Queued& queued) { client.claims[queued.id].rank = queued.rank; },
                          [&](const Lost& lost) { client.claims.erase(lost.id); }, [](const Preempted&) {},
                          [&](const Denied& denied) {
                            if (denied.code == Code::deadlock) deadlock.reach();
                            client.claims.erase(denied.id);
                          },
                          [&](const Done& done) {
                            const auto call = client.calls.extract(done.call);
                            if (call && done.code == Code::ok) call.mapped()->reach();
                          },
                          [](const Holders& state) { state.holders.empty() ? void() : watched.reach(); },
                          [](std::monostate) { BATON_INVARIANT(!"an event of no kind"); }},
               event);
  }

  void take(Client& client, const Granted& grant) {
    BATON_INVARIANT(grant.token != 0 && grant.token < limits::token_bound);
    last_token_ = grant.token;
    const Asked claim = client.claims[grant.id];
    granted.reach();
    if (claim.rank != 0) granted_later.reach();
    if (claim.slept) notified.reach();
    if (claim.request.terms.handle) {
      granted_detached.reach();
      last_handle_ = claim.request.terms.handle;
    }
    if (!claim.request.also.empty()) granted_together.reach();
    for (std::size_t part = 0; part <= claim.request.also.size(); ++part) {
      Asked& hold = client.claims[grant.id + part] = claim;
      hold.request.terms.name = name_of(claim.request, part);
      hold.token = grant.token;
      hold.granted_in = client.epoch;
    }
  }

  Values values_;
  std::array<Client, 3> clients_;
  unsigned routes_ = 0;
  Epoch epoch_;
  Token last_token_ = 1;
  Secret last_handle_;
  Rig rig_{[this](const broker::Route& route, const BrokerFrame& frame) {
    for (Client& client : clients_) {
      if (client.route == route) receive(client, frame);
    }
  }};
};

bool plays(std::string_view bytes) {
  Script(bytes).run();
  return true;
}

}  // namespace

// Any bytes are a script, so the seeds are noise, enough of it to reach every goal.
std::vector<Subject> subjects() {
  Subject scripts{"a script ran", plays};
  std::uint64_t state = 1;
  for (int count = 0; count < 24; ++count) {
    for (char& byte : scripts.seeds.emplace_back(1500, '\0')) {
      state = state * 6364136223846793005U + 1442695040888963407U;
      byte = static_cast<char>(state >> 56);
    }
  }
  return {scripts};
}

}  // namespace baton::fuzz

#pragma once

#include <map>
#include <variant>

#include "client/core/definition_order.h"
#include "client/core/session.h"

namespace baton::client {

// Once one broker has reported, how long the others get before they count as unreachable.
inline constexpr Duration straggler_wait = std::chrono::milliseconds(500);

// Everything but an acquire that waits for an answer. A call is repeated until it has one, in a new epoch
// or session if need be, and fails once the connect timeout passes without.
class Calls {
 public:
  // Takes the outcome in place of the shell.
  using Handler = std::function<void(Outcome&)>;

  Calls(Context& context, Locator& locator, Session& session)
      : context_(context), locator_(locator), session_(session) {}

  // Each must carry `call`.
  void request(Id call, wire::Request request, Handler handler = {});
  void query(Id call, wire::ClientFrame query, std::optional<Link> to = {});  // Or else to the primary.
  void connect(Id call);

  // Makes it a clean-up that nobody waits for: it has no outcome, and is repeated for as long as it takes.
  void persist(Id call);

  // Releases a detached hold that nobody has been told of. That must outlast the session, as the hold does.
  // One that `was_used` before it was detached keeps its minimum.
  void give_back(const Secret& handle, bool was_used = false);

  void receive(const wire::Done& done);
  void receive(Link link, Id call, wire::BrokerFrame reply);

  void repeat_queries();
  void epoch_began();
  void session_lost();

  // Fails the calls that need a session and have a caller, or with `everything`, all of them.
  void fail_all(const Error& error, bool everything);

  // Fails the calls that could go to the wrong group: all but a status, and those about this session's holds.
  void fail_those_for_any_primary(const Error& error);

  void advance();
  void flush();
  [[nodiscard]] Time deadline() const;
  [[nodiscard]] Time gives_back_until() const;
  [[nodiscard]] bool empty() const { return calls_.empty(); }

 private:
  struct Call {
    std::variant<std::monostate, wire::Request, wire::ClientFrame> message;  // Nothing, for connect().
    Handler handler;
    bool sent = false;
    bool is_repeat = false;   // An earlier epoch or session may have carried it out.
    bool is_put_off = false;  // It waits for a recovery or an older call, so its deadline is when to ask.
    Time began;
    Time give_up_at = never;
    std::optional<Link> to;
    std::vector<wire::BrokerFrame> reports;
  };

  Call& add(Id id, Call call);
  void send(wire::Request request);
  void send_again(Id id, Call& call);
  void put_off(Id id, Call& call, Time until);
  void take_up(Id id, Call& call);
  bool refuse_if_too_new(Id id, const Call& call);
  void finish(Outcome outcome);
  void give_up(Id id, Call& call);
  void send_query(Call& call);
  [[nodiscard]] std::vector<Id> ids() const;

  Context& context_;
  Locator& locator_;
  Session& session_;
  std::map<Id, Call> calls_;
  std::set<Id> queries_;
  DefinitionOrder definitions_;
  Deadlines deadlines_;
  Time repeat_queries_at_ = never;
  std::vector<Id> new_queries_;
};

}  // namespace baton::client

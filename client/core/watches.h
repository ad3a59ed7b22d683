#pragma once

#include <deque>
#include <map>

#include "client/core/session.h"

namespace baton::client {

// Names whose holders this client follows, through every epoch and session, and the changes that their
// readers have yet to take.
class Watches {
 public:
  Watches(Context& context, Session& session) : context_(context), session_(session) {}

  // The call's id goes on to name the watch.
  Id add(std::string name);
  void remove(Id watch);

  // The outcome has a listing of the name, or nothing after the timeout or a cancel.
  Id next(Id watch, std::optional<Duration> timeout);
  void cancel(Id call);

  void receive(const wire::Holders& event);
  void receive(const wire::Denied& denied);
  void epoch_began();
  void fail_all(const Error& error);

  void advance();
  [[nodiscard]] Time deadline() const { return deadlines_.first(); }
  [[nodiscard]] bool empty() const { return watches_.empty(); }

 private:
  struct Watch {
    std::string name;
    std::optional<std::vector<std::pair<wire::Token, bool>>> latest;
    std::deque<std::vector<wire::ClaimRow>> changes;
    std::optional<Error> error;
    Id reader = 0;
    Time timeout_at = never;
  };

  void serve(Id id, Watch& watch, bool give_up);

  Context& context_;
  Session& session_;
  std::map<Id, Watch> watches_;
  Deadlines deadlines_;
};

}  // namespace baton::client

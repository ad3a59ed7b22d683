#pragma once

#include <list>

#include "broker/table/claim.h"
#include "tests/sim/log.h"

namespace baton::sim {

// What one client takes itself to hold.
struct Hold {
  test::Machine client;
  std::string name;
  broker::Kind kind;
  wire::Token token = 0;
  Time until;            // In true time.
  bool promised = true;  // False with release_on_disconnect.

  [[nodiscard]] std::string describe() const;
};

bool conflict(broker::Kind one, broker::Kind other);

// Checks exclusion and rising tokens, from nothing but what the clients were told.
//
// Between its client's turns a hold can only run out, and when is known. So to check each hold as it
// begins or grows is to check every instant.
class Holds {
 public:
  using Handle = std::list<Hold>::iterator;

  explicit Holds(const test::World& world) : world_(world) {}

  // The greatest token that any client has had on the name. One that is asked for now must be greater.
  [[nodiscard]] wire::Token floor(const std::string& name, broker::Kind kind) const;

  // `floor` is from when it was asked for. It may be over already.
  Handle begin(const Hold& hold, wire::Token floor);
  Handle reenter(Handle outer) { return holds_.insert(holds_.end(), *outer); }
  void extend(Handle hold, Time until);
  void upgrade(Handle hold, wire::Token token, wire::Token floor);

  // Others must stay out until `kept_until`.
  void end(Handle hold, Time kept_until = {});

 private:
  void check_exclusion(const Hold& hold) const;
  void check_token(const Hold& hold, wire::Token floor);

  const test::World& world_;
  std::list<Hold> holds_;
  std::list<Hold> kept_;
  std::map<std::string, std::vector<std::pair<broker::Kind, wire::Token>>> greatest_;
};

}  // namespace baton::sim

#pragma once

#include <list>
#include <set>

#include "tests/sim/log.h"

namespace baton::sim {

// The broker has a type like it. This one is separate, so that the checks do not share the broker's mistakes.
struct Kind {
  std::uint32_t limit = 0;
  bool shared = false;

  bool operator==(const Kind&) const = default;
  [[nodiscard]] std::uint32_t capacity() const { return shared ? UINT32_MAX : std::max(limit, 1U); }
};

// What one client takes itself to hold.
struct Hold {
  test::Machine client;
  std::string name;
  Kind kind;
  wire::Token token = 0;
  Time until;            // In true time.
  bool promised = true;  // False with release_on_disconnect.
  wire::Slots slots = {};
  bool has_stopped = false;

  [[nodiscard]] std::string describe() const;
};

// The pool that workers keep redefining. It is never larger than this.
inline constexpr const char* defined_pool = "gpus";
inline constexpr std::uint32_t largest_pool = 4;

Kind kind_of(const wire::Terms& terms);
bool conflict(Kind one, Kind other);

// Checks exclusion, slots and rising tokens, from nothing but what the clients were told.
//
// Between its client's turns a hold can only run out, and when is known. So to check each hold as it
// begins or grows is to check every instant.
class Holds {
 public:
  using Handle = std::list<Hold>::iterator;

  Holds(const test::World& world, Log& log) : world_(world), log_(log) {}

  // The greatest token that any client has had on the name. One that is asked for now must be greater.
  [[nodiscard]] wire::Token floor(const std::string& name, Kind kind) const;

  // `floor` is from when it was asked for. It may be over already.
  Handle begin(const Hold& hold, wire::Token floor);
  Handle reenter(Handle outer) { return holds_.insert(holds_.end(), *outer); }
  void extend(Handle hold, Time until);
  void upgrade(Handle hold, wire::Token token, wire::Token floor);

  // With either, others must stay out until `kept_until`.
  void stop_work(Handle hold, Time kept_until);
  void end(Handle hold, Time kept_until = {});

  [[nodiscard]] std::optional<wire::Nest> newest() const {
    return holds_.empty() ? std::nullopt : std::optional(wire::Nest{holds_.back().name, holds_.back().token});
  }

  // Picks one whose holder is at work, or null. It may be revoked from now on, which voids its minimum.
  const Hold* choose_to_revoke(std::size_t choice);
  [[nodiscard]] bool may_be_revoked(const Hold& hold) const { return revoked_.contains(hold.token); }

 private:
  void check_exclusion(const Hold& hold) const;
  void check_slots(const Hold& hold, const Hold& other) const;
  void check_token(const Hold& hold, wire::Token floor);

  const test::World& world_;
  Log& log_;
  std::list<Hold> holds_;
  std::list<Hold> kept_;
  std::set<wire::Token> revoked_;
  std::map<std::string, std::vector<std::pair<Kind, wire::Token>>> greatest_;
};

}  // namespace baton::sim

#pragma once

#include <deque>
#include <unordered_map>

#include "client/core/group_core.h"

namespace baton::client {

// The independent groups of majority mode, each with its own core and session, behind one list of links.
class Voters {
 public:
  using Handler = std::function<void(Outcome&)>;

  Voters(Context& context, const std::vector<std::size_t>& group_sizes);

  [[nodiscard]] std::size_t size() const { return voters_.size(); }
  [[nodiscard]] std::size_t quorum() const { return size() / 2 + 1; }
  GroupCore& operator[](std::size_t index) { return voters_[index].core; }
  [[nodiscard]] const GroupCore& operator[](std::size_t index) const { return voters_[index].core; }
  [[nodiscard]] Link first_link(std::size_t index) const { return voters_[index].first_link; }
  [[nodiscard]] std::size_t count_reachable() const;

  // The voter that has this link, and its own number for it.
  std::pair<GroupCore&, Link> behind(Link link);

  // A handler may be replaced, and an outcome with none is dropped.
  void on_outcome(std::size_t index, Id call, Handler handler) {
    voters_[index].handlers[call] = std::move(handler);
  }
  void on_loss(std::size_t index, Id entry, std::function<void()> handler) {
    voters_[index].losses[entry] = std::move(handler);
  }

  // Ends the wait or releases the hold, and drops its handlers.
  void forget(std::size_t index, Id entry);

  // Calls `done` once: when `needed` of the calls have succeeded, or no longer can. An id of 0 is no call.
  void tally(const std::vector<Id>& calls, std::size_t needed,
             std::function<void(std::optional<Error>)> done);

  // Runs the handlers for all that the cores have put out, and passes their frames on.
  void collect();

  // Whether so many have refused this client that the rest are too few.
  [[nodiscard]] bool is_denied() const;
  [[nodiscard]] Error no_majority(std::string_view why = {}) const;

 private:
  struct Voter {
    Voter(Config config, Time now, Link link) : core(std::move(config), now), first_link(link) {}
    GroupCore core;
    Link first_link;
    std::string problem;  // Its last error.
    bool denies = false;
    std::unordered_map<Id, Handler> handlers;
    std::unordered_map<Id, std::function<void()>> losses;
  };

  bool collect(Voter& voter);

  Context& context_;
  std::deque<Voter> voters_;
};

}  // namespace baton::client

#pragma once

#include <map>

#include "client/core/majority/ballot.h"

namespace baton::client {

// A client that holds a lock when most of an odd number of independent groups have granted it.
class MajorityCore final : public Core {
 public:
  // `config.brokers` has the members of all the groups, in order.
  MajorityCore(Config config, const std::vector<std::size_t>& group_sizes, Time now);

  void advance(Time now) override;
  void flush() override;
  [[nodiscard]] Time deadline() const override;
  Output& output() override { return context_.output; }

  Id acquire(Wish&& wish) override;
  void cancel(Id call) override;
  Id renew(Id entry, std::optional<Duration> ttl) override;
  Id release(Id entry) override;
  void release_unconfirmed(Id entry) override { leave(entry, false); }
  [[nodiscard]] Duration remaining(Id entry) override;
  [[nodiscard]] bool is_lost(Id entry) override;

  Id connect() override;
  Id check(const std::string& name, wire::Token token) override;
  Id status() override;
  GroupCore& group_for(Feature feature) override;

  void stop_waiting() override {}  // It has no detached waits.
  [[nodiscard]] Time gives_back_until() const override { return {}; }
  void close() override;
  [[nodiscard]] bool is_closed() const override;

  void receive(Link link, wire::BrokerFrame frame) override;
  void greeted(Link link) override;
  void send_failed(Link link) override;
  void link_down(Link link) override;
  void note_problem(Link link, std::string problem) override;
  void garbled(Link link, const Error& error) override;

 private:
  struct Attempt {
    std::shared_ptr<Ballot> ballot;
    Ballot::State reported = Ballot::State::voting;
    std::set<Id> entries;
    Time timer = never;
  };
  // A question to all voters, and the outcome so far, which stands once `ends` has come.
  struct Survey {
    Outcome outcome;
    std::size_t ended = 0;
    std::size_t yes = 0;
    std::size_t no = 0;
    Time ends = never;
  };

  Attempt* attempt_of(Id entry);
  std::vector<Id> same_owner_and_name(const Wish& wish) const;
  void changed(Id id);
  void reenter(Id id, Id call, const Wish& wish);
  void renew(const Attempt& attempt, Id call, Duration ttl);
  std::vector<Id> leave(Id entry, bool confirmed);
  void erase(Id id);
  Id survey(Outcome outcome, const std::function<Id(GroupCore&)>& ask,
            const std::function<void(Survey&, std::size_t, Outcome&)>& count);
  void answer_when_tallied(Id call, const std::vector<Id>& calls, std::size_t needed);

  Context context_;
  Voters voters_;
  std::minstd_rand random_;
  std::map<Id, Attempt> attempts_;
  std::map<Id, Id> entries_;  // To the attempt.
  std::set<std::tuple<std::string, std::string, Id>> by_owner_;
  Deadlines deadlines_;
  std::map<Id, Survey> surveys_;
};

}  // namespace baton::client

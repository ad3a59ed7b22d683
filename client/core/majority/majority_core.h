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

  Id next_id() override { return context_.next_id(); }

  Id acquire(ClaimSpec&& spec) override;
  void cancel(Id call) override;
  Id renew(Id hold, std::optional<Duration> ttl) override;
  Id release(Id hold) override;
  void release_unconfirmed(Id hold) override { leave(hold, false); }
  [[nodiscard]] Duration remaining(Id hold) override;
  [[nodiscard]] bool is_lost(Id hold) override;
  [[nodiscard]] const ClaimSpec& spec_of(Id claim) override { return attempts_.at(claim).ballot->spec(); }
  [[nodiscard]] wire::Token token_of(Id hold) override { return attempts_.at(hold).ballot->token(); }

  [[nodiscard]] const Claim* find_hold(Id /*hold*/) override { return nullptr; }
  Id convert(Id hold, bool shared) override;
  Id sleep(Id hold, const std::string& condition, std::optional<Duration> timeout) override;
  Id notify(Id hold, const std::string& condition, bool all) override;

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

  Ballot* ballot_of(Id hold);
  void changed(Id id);
  std::vector<Id> leave(Id hold, bool confirmed);
  void erase(Id id);
  Id survey(Outcome outcome, const std::function<Id(GroupCore&)>& ask,
            const std::function<void(Survey&, std::size_t, Outcome&)>& count);
  void answer_when_tallied(Id call, const std::vector<Id>& calls, std::size_t needed);

  Context context_;
  Voters voters_;
  std::minstd_rand random_;
  std::map<Id, Attempt> attempts_;
  Deadlines deadlines_;
  std::map<Id, Survey> surveys_;
};

}  // namespace baton::client

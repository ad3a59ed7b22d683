#pragma once

#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "client/core/core.h"
#include "common/base/spare_nodes.h"

namespace baton::client {

// Lets an owner acquire a name that it already holds, whether one group or a majority gave it the hold.
//
// Here an id names an *entry*, which is one Lock: the acquire that won a hold, or a later one that re-entered
// it. The hold is released with its last entry, and no entry may weaken it for the others.
class Reentry final : public Core {
 public:
  explicit Reentry(std::unique_ptr<Core> source) : source_(std::move(source)) {}

  // Does nothing, and returns nothing, unless the owner holds the name.
  std::optional<Id> reenter(const ClaimSpec& spec);

  Id acquire(ClaimSpec&& spec) override;
  Id renew(Id entry, std::optional<Duration> ttl) override;
  Id release(Id entry) override;
  void release_unconfirmed(Id entry) override;
  [[nodiscard]] Duration remaining(Id entry) override { return source_->remaining(hold_of(entry)); }
  [[nodiscard]] bool is_lost(Id entry) override { return source_->is_lost(hold_of(entry)); }
  [[nodiscard]] const ClaimSpec& spec_of(Id entry) override { return source_->spec_of(hold_of(entry)); }
  [[nodiscard]] wire::Token token_of(Id entry) override { return source_->token_of(hold_of(entry)); }

  [[nodiscard]] const Claim* find_hold(Id entry) override { return source_->find_hold(hold_of(entry)); }
  Id mark_done(Id entry);
  Id detach(Id entry, Duration ttl);
  Id convert(Id entry, bool shared) override;
  Id sleep(Id entry, const std::string& condition, std::optional<Duration> timeout) override;
  Id notify(Id entry, const std::string& condition, bool all) override {
    return source_->notify(hold_of(entry), condition, all);
  }

  void flush() override;
  Output& output() override;

  // Re-entry has no part in the rest.
  void advance(Time now) override { source_->advance(now); }
  [[nodiscard]] Time deadline() const override { return source_->deadline(); }
  Id next_id() override { return source_->next_id(); }
  void cancel(Id call) override { source_->cancel(call); }
  Id connect() override { return source_->connect(); }
  Id check(const std::string& name, wire::Token token) override { return source_->check(name, token); }
  Id status() override { return source_->status(); }
  GroupCore& group_for(Feature feature) override { return source_->group_for(feature); }
  void stop_waiting() override { source_->stop_waiting(); }
  [[nodiscard]] Time gives_back_until() const override { return source_->gives_back_until(); }
  void close() override { source_->close(); }
  [[nodiscard]] bool is_closed() const override { return source_->is_closed(); }
  void receive(Link link, wire::BrokerFrame frame) override { source_->receive(link, std::move(frame)); }
  void greeted(Link link) override { source_->greeted(link); }
  void send_failed(Link link) override { source_->send_failed(link); }
  void link_down(Link link) override { source_->link_down(link); }
  void note_problem(Link link, std::string problem) override {
    source_->note_problem(link, std::move(problem));
  }
  void garbled(Link link, const Error& error) override { source_->garbled(link, error); }

 private:
  // A wait or a hold that has an owner.
  struct Owned {
    enum class State : std::uint8_t {
      waiting,        // For one name, so it re-enters if its owner gets that first.
      waiting_alone,  // For several names, or after a sleep, so it needs its own grant.
      granted,
    };

    State state = State::waiting;
    std::size_t key = 0;    // A hash of the owner and the name.
    std::size_t names = 1;  // While it waits.
    bool has_first_entry = true;
    std::vector<Id> reentries;

    [[nodiscard]] std::size_t entries() const { return reentries.size() + (has_first_entry ? 1 : 0); }
  };

  void track(Id claim, std::size_t key, Owned::State state, std::size_t names = 1);
  void forget(Id claim);
  [[nodiscard]] Id hold_of(Id entry) const;
  [[nodiscard]] bool is_reentered(Id hold) const;
  std::vector<Id> claims_like(const ClaimSpec& spec, Owned::State state);

  void add_entry(Id hold, Id entry, const ClaimSpec& spec);
  bool leave(Id entry, Id hold);
  Id refuse(Id hold, std::string_view why);
  Id refuse_as_reentered(Id hold);

  bool absorb();
  bool admit_waiters(Id hold);

  std::unique_ptr<Core> source_;
  Output output_;
  std::unordered_map<Id, Owned> owned_;
  SpareNodes<decltype(owned_)> spare_owned_;
  std::unordered_multimap<std::size_t, Id> by_key_;
  std::unordered_map<Id, Id> reentered_;  // From an entry to its hold.
  std::unordered_set<Id> unheard_;        // Calls to the source whose outcomes nobody wants.
  std::vector<Id> granted_;               // In the outcomes that are being absorbed.
};

}  // namespace baton::client

#pragma once

#include "tests/sim/stage.h"

namespace baton::sim {

// One thread of a client's program. It takes locks of every kind, does what a holder can, and lets go.
// worker.cpp has its course and its checks, and the files beside it have what it does with a hold, with
// jobs, with listings and watches, and with two waits at once.
class Worker {
 public:
  Worker(Stage& stage, test::FakeClient& client, std::size_t number, bool promised);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  // Call both after each turn of its client, in this order.
  void notice_losses();
  void take_outcome();

  // Its process is gone, and believes nothing any more.
  void die();

  void take_one_more_turn();

  // Since the faults stopped, it has had one more lock and given back all.
  [[nodiscard]] bool is_done() const { return done_; }
  [[nodiscard]] std::string describe() const;

 private:
  enum class WaitKind : std::uint8_t { ordinary, repeat, sleep, released_sleep };

  struct Entry {
    wire::Id id = 0;
    Holds::Handle hold;
    bool has_ttl = false;
    bool is_plain = true;  // It may change its mode, or sleep.
    bool over = false;
    Time kept_until;  // By a minimum hold.
    Secret handle;
    Duration detached_ttl{};
    std::string once_key = {};
    std::optional<client::ClaimSpec> repeatable = {};
    bool is_being_detached = false;
    Time looked_at =
        {};  // A look at its core gives its client another turn, so one is enough for each moment.
  };
  using Then = std::function<void(const client::Outcome&)>;

  void think();
  void act();
  void await(wire::Id call, std::string_view what, Then then = {});
  client::ClaimSpec random_spec();
  void acquire(const client::ClaimSpec& spec);
  void await_grant(wire::Id call, const client::ClaimSpec& spec);
  void check_reason(const client::ClaimSpec& spec, const Error& error) const;
  void refresh(Entry& entry);
  void say(std::string_view what);

  void use(Entry& entry);
  void use_detached(Entry& entry);
  void release();
  void reenter(const Entry& outer);
  void convert(Entry& entry);
  void sleep(const Entry& entry);
  void check(const Entry& entry);
  void leap();

  void look_for(const Entry& entry);
  void watch_for(const Entry& entry);
  [[nodiscard]] bool must_be_shown(const Entry& entry) const;

  void wait_for_two();
  void take_one_of_two(const client::ClaimSpec& spec, const client::Outcome& outcome);

  void start_job();
  void redefine();
  void define_rate();
  void hang_up_later(const client::ClaimSpec& spec);
  void take_over_repeat();
  void force_free(Entry& entry);
  void note_failure(const client::ClaimSpec& spec, const Error& error);
  void note_grant(const client::ClaimSpec& spec, wire::Token token, Time earliest);
  wire::Slots slots_of(const client::ClaimSpec& spec, const client::Outcome& outcome);
  void finish_once(Entry& entry);
  void make_repeatable(client::ClaimSpec& spec);
  void repeat(Entry& entry);
  void adopt(Entry& entry);
  void detach(Entry& entry);
  void intervene();
  bool follow_grace(Entry& entry);
  [[nodiscard]] bool has_operators() const;
  [[nodiscard]] Time kept_until(const Entry& entry) const;
  void check_unbroken(const Hold& hold) const;

  Stage& stage_;
  Dice& dice_;
  test::FakeClient& client_;
  std::string name_;
  bool promised_;
  std::deque<Entry> entries_;  // Released last first.
  wire::Id call_ = 0;
  std::string doing_;
  WaitKind wait_kind_ = WaitKind::ordinary;
  Then then_;
  bool is_thinking_ = false;
  bool had_last_turn_ = false;
  bool done_ = false;
};

}  // namespace baton::sim

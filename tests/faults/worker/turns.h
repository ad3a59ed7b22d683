// One thread of a worker, which takes turns at one job. With RELEASE_0_1 it uses only what that release has.
#pragma once

#include <algorithm>
#include <random>
#include <thread>

#include "tests/faults/worker/counter.h"
#include "tests/faults/worker/settings.h"

namespace fault_worker {

using namespace std::chrono_literals;

class Turns {
 public:
  Turns(baton::Client& client, const Settings& settings, const Job& job, std::uint64_t seed)
      : client_(client),
        settings_(settings),
        job_(job),
        history_(settings.client.label, job.lock),
        counter_(settings.counter_socket),
        random_(seed) {}

  [[noreturn]] void run() {
    for (;;) {
      try {
        take_turn();
      } catch (const baton::Error& error) {
        report(error);
      }
      std::this_thread::sleep_for(draw(50ms, job_.kind == "exclusive" ? 500ms : 900ms));
    }
  }

 private:
  void take_turn() {
    // Some waits time out, so that cancels cross grants.
    options_ = {};
    if (one_in(4)) options_.timeout = draw(0ms, job_.longest_hold);
    if (job_.kind == "shared" && !one_in(3)) options_.mode = baton::Mode::shared;
    if (job_.kind == "semaphore") options_.limit = job_.count;
    permits_ = options_.limit ? 1 : 0;
    asked_ = boot_time();
#ifndef RELEASE_0_1
    if (job_.kind == "pool") options_.permits = permits_ = 1 + random_() % 3;
    if (job_.kind == "rate") return throttle();
    if (job_.kind == "once") return run_once();
#endif
    if (settings_.detached_ttl > 0ms && one_in(5)) return hold_detached();

    const baton::Lock lock = client_.acquire(job_.lock, options_);
    begin(lock.token(), slots_of(lock));
    keep(lock);
    finish();
  }

  void begin(std::uint64_t token, const std::string& fields) {
    const std::string_view mode = options_.mode == baton::Mode::shared ? "shared"
                                  : permits_ > 0                       ? "permits"
                                                                       : "exclusive";
    history_.record("grant", field("token", static_cast<std::int64_t>(token)) + field("asked", asked_) +
                                 field("detail", mode) + field("value", permits_) + fields);
    writer_ = fmt::format("{} {} {}", settings_.client.label, job_.lock, token);
    value_ = mode == "exclusive" ? counter_.ask("read " + writer_) : std::nullopt;
    end_ = boot_time() + draw(job_.shortest_hold, job_.longest_hold);
  }

  // It writes even if the hold was lost, as a holder paused just after held() would. The fence must cope.
  void finish() {
    if (value_) counter_.ask(fmt::format("write {} {}", writer_, *value_ + 1));
    history_.record("release");
  }

  // The clock is read first, so what this records is true however long a freeze follows.
  void keep(const baton::Lock& lock) {
    Micros recorded{};
    for (Micros now = boot_time(); lock.held(); now = boot_time()) {
      const Micros left = lock.remaining();
      if (now + left > recorded + 50ms) {
        recorded = now + left;
        history_.record("held", field("asked", now) + field("until", recorded));
      }
      // A holder whose heartbeats go unanswered stays, to see its lease out.
      if (now >= end_ && left > settings_.client.session_timeout.get() / 2) return;
      std::this_thread::sleep_for(std::clamp<Micros>(end_ - now, 20ms, 100ms));
    }
    note_loss(lock);
    std::this_thread::sleep_for(draw(0ms, 1s));
  }

  void hold_detached() {
    options_.ttl = settings_.detached_ttl;
    const auto [hold, slots] = acquire_detached();
    begin(hold.token, slots + field("how", "detached"));
    note_ttl(asked_);
    if (settings_.adopts && one_in(3)) return adopt(hold);
    keep_detached(hold);
    finish();
    // A few are left to their TTL.
    if (!one_in(20)) client_.release_detached(hold.handle);
  }

  void keep_detached(const baton::DetachedHold& hold) {
    try {
      do {
        const Micros asked = boot_time();
        client_.renew_detached(hold.handle, settings_.detached_ttl);
        note_ttl(asked);
        std::this_thread::sleep_for(std::min(end_ - boot_time(), settings_.detached_ttl / 3));
      } while (boot_time() < end_);
    } catch (const baton::Error& error) {
      report(error);
      if (error.code() == baton::ErrorCode::lost) history_.record("lost");
    }
  }

  // The TTL began no sooner than the call. The 2% is for clock drift, as in a lease.
  void note_ttl(Micros asked) {
    history_.record("held",
                    field("asked", asked) + field("until", asked + settings_.detached_ttl * 98 / 100));
  }

#ifdef RELEASE_0_1
  static std::string slots_of(const baton::Lock&) { return {}; }
  std::pair<baton::DetachedHold, std::string> acquire_detached() {
    return {client_.acquire_detached(job_.lock, options_), ""};
  }
  void note_loss(const baton::Lock&) { history_.record("lost"); }
  static void adopt(const baton::DetachedHold&) { throw std::logic_error("release 0.1 cannot adopt"); }
#else
  static std::string slots_field(const std::vector<std::string>& slots) {
    std::string text;
    for (const std::string& slot : slots) text += (text.empty() ? "" : " ") + slot;
    return text.empty() ? text : field("slots", text);
  }
  static std::string slots_of(const baton::Lock& lock) { return slots_field(lock.slots()); }

  std::pair<baton::DetachedHold, std::string> acquire_detached() {
    const baton::DetachedPermits taken = client_.acquire_detached_permits(job_.lock, options_);
    return {taken.hold, slots_field(taken.slots)};
  }

  void note_loss(const baton::Lock& lock) {
    const Micros now = boot_time();
    const Micros grace = lock.grace();
    if (grace > 0ms) history_.record("grace", field("until", now + grace));
    history_.record("lost", lock.revoked() ? field("detail", "revoked") : "");
  }

  void adopt(const baton::DetachedHold& hold) {
    // The hold loses its TTL, and an adoption that fails may free the lock.
    history_.record("release");
    const baton::Lock lock = client_.adopt(hold.handle);
    history_.record("adopted");
    keep(lock);
    finish();
  }

  // Most waits are brief, since the checker knows only that a turn came between the call and its return.
  void throttle() {
    options_.rate = baton::Rate{job_.count, job_.span};
    options_.timeout = one_in(8) ? job_.span : draw(0ms, 100ms);
    client_.throttle(job_.lock, options_);
    history_.record("turn", field("asked", asked_));
  }

  // The workers meet on the newest keys. They also go back to ones that a failover has had to carry over.
  void run_once() {
    const std::string key = std::to_string((asked_ - draw(0s, one_in(3) ? 10s : 1s)) / job_.span);
    options_.once = key;
    try {
      baton::Lock lock = client_.acquire(job_.lock, options_);
      begin(lock.token(), field("key", key));
      keep(lock);
      // Some jobs fail, so that another worker must run them.
      if (!one_in(4)) mark_done(lock, key);
      finish();
    } catch (const baton::Error& error) {
      if (error.code() != baton::ErrorCode::already_done) throw;
      history_.record("skipped", field("key", key));
    }
  }

  void mark_done(baton::Lock& lock, const std::string& key) {
    history_.record("marking", field("key", key));
    try {
      lock.mark_done();
      history_.record("done", field("key", key));
    } catch (const baton::Error& error) {
      report(error);
    }
  }
#endif

  void report(const baton::Error& error) const {
    using enum baton::ErrorCode;
    const baton::ErrorCode code = error.code();
    if (code == busy || code == timeout) return history_.record("busy");
    const bool is_explained = code == unavailable || code == lost || code == storage || code == no_majority;
    history_.record(is_explained ? "error" : "rejected", field("value", static_cast<std::int64_t>(code)));
    fmt::print(stderr, "{} {}: {}\n", boot_time().count(), job_.lock, error.what());
  }

  bool one_in(std::uint64_t count) { return random_() % count == 0; }

  Micros draw(Micros least, Micros most) {
    return Micros(std::uniform_int_distribution(least.count(), most.count())(random_));
  }

  baton::Client& client_;
  const Settings& settings_;
  const Job& job_;
  Recorder history_;
  Counter counter_;
  std::mt19937_64 random_;

  // These are of the present turn.
  baton::AcquireOptions options_;
  std::uint32_t permits_ = 0;
  Micros asked_{};
  Micros end_{};
  std::string writer_;
  std::optional<std::uint64_t> value_;
};

}  // namespace fault_worker

#include <fmt/core.h>

#include "bench/scale/instruments.h"
#include "bench/scale/raw_session.h"
#include "bench/scale/scale.h"

namespace baton::bench {
namespace {

// A broker, and a session whose writers all wait behind its readers. Each claim has an owner of its own.
class Crowd {
 public:
  Crowd(std::size_t waits, std::size_t names) : waits_(waits), names_(names) {}

  void gather() {
    session_->exchange_many(names_, [this] { return acquire(true); });
    session_->exchange_many(waits_, [this] { return acquire(false); });
    session_->poll_until("the waits to queue", [this] { return session_->heard().queued >= waits_; });
  }

  // The last writer holds what the reader in its way then asks for.
  void deadlock() {
    const wire::Id writer = last_id_;
    const wire::Id reader = (writer - 1) % names_ + 1;
    session_->exchange({wire::Acquire{++last_id_, {.name = "other", .owner = writer}},
                        wire::Acquire{++last_id_, {.name = "other", .owner = reader}}});
    test::await("the deadlock to be broken", [this] {
      session_->exchange({});
      return session_->heard().deadlocks == 1;
    });
  }

  void list() {
    std::size_t listed = 0;
    for (const LockInfo& lock : client_.list("wanted-")) listed += lock.waiters.size();
    require(listed == waits_, "the listing lacks waits");
  }

  // Another reader gets in once the writers are passed over.
  void hang_up() {
    session_.reset();
    static_cast<void>(client_.acquire("wanted-0", {.mode = Mode::shared, .timeout = test::patience}));
  }

  void leave() {
    session_->leave();
    await_nothing_held(client_);
  }

  LoneBroker broker;

 private:
  wire::Acquire acquire(bool shared) {
    const std::string name = fmt::format("wanted-{}", last_id_++ % names_);
    return {last_id_, {.name = name, .owner = last_id_, .shared = shared}};
  }

  std::size_t waits_;
  std::size_t names_;
  std::optional<RawSession> session_{std::in_place, broker.address()};
  Client client_ = broker.client();
  wire::Id last_id_ = 0;
};

}  // namespace

Figures measure_crowds(const ScaleSize& size) {
  const std::size_t waits = std::max<std::size_t>(size.holds / 10, 1);
  Figures figures;
  const auto add = [&](Crowd& crowd, void (Crowd::*strain)(), std::string what) {
    figures.push_back({std::move(what), longest_stall(crowd.broker.client(), [&] { (crowd.*strain)(); }),
                       "ms", stall_limit});
  };
  for (const std::size_t names : {std::size_t{1}, waits}) {
    Crowd crowd(waits, names);
    add(crowd, &Crowd::gather, fmt::format("stall while {} waits queue on {} name(s)", waits, names));
    add(crowd, &Crowd::list, fmt::format("stall while those on {} name(s) are listed", names));
    add(crowd, &Crowd::deadlock, fmt::format("stall while a deadlock is found among {} name(s)", names));
    add(crowd, &Crowd::leave, fmt::format("stall while the session with waits on {} name(s) ends", names));
  }
  Crowd crowd(waits, 1);
  crowd.gather();
  add(crowd, &Crowd::hang_up, "stall while their client disconnects and is passed over");
  return figures;
}

}  // namespace baton::bench

#pragma once

#include <baton/options.h>

#include <deque>
#include <list>

#include "bench/scale/holder.h"
#include "client/runtime/connection.h"
#include "common/wire/parcel_queue.h"

namespace baton::bench {

// Many Holders, driven by the thread that calls it. Each beats as often as the library does, and they are
// spread evenly. Whatever runs them throws if one loses its lock.
class Fleet {
 public:
  Fleet();

  // Each of these has a connection of its own.
  void add_clients(const std::string& address, std::size_t count);

  // These share one connection to each member, and speak as the clients of a relay are heard to.
  void add_relay(const ClientOptions& group, std::size_t count);

  // Returns once all hold their locks. Call it after the last of the two above.
  void start();

  void run_for(Duration span);
  void run_until_attached_after(std::uint64_t epoch);

 private:
  struct Carrier;

  struct Line {
    Line(const Address& address, Carrier& user, detail::Poller poller);

    detail::Connection connection;
    Carrier& carrier;
  };

  // What carries a run of holders.
  struct Carrier {
    std::size_t first = 0;
    std::size_t count = 0;
    bool is_relay = false;
    std::vector<Address> addresses;
    const detail::ConnectionOptions* options = nullptr;
    Line* primary = nullptr;
    wire::Epoch epoch;
    ParcelQueue parcels;
    Time send_at = never;
  };

  void add(Carrier carrier);
  void admit_some();
  void step();
  void beat(Time now);
  void send(std::size_t holder, Duration delay = {});
  void send_bundles();
  void take(Line& line, std::string_view bytes);
  void take(std::size_t holder, const wire::BrokerFrame& frame);

  FileDescriptor epoll_;
  detail::ConnectionOptions plain_{.longest_pause = std::chrono::seconds(1)};
  std::list<detail::ConnectionOptions> keyed_;
  std::deque<Carrier> carriers_;
  std::vector<Carrier*> relays_;
  std::deque<Line> lines_;
  std::vector<Holder> holders_;
  std::vector<Carrier*> carrier_of_;  // For each holder.
  std::size_t admitted_ = 0;          // The others have yet to start.
  std::size_t holding_ = 0;
  Time started_;
  std::uint64_t beats_ = 0;
};

}  // namespace baton::bench

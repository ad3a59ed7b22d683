#pragma once

#include <optional>

#include "broker/primary/primary.h"

namespace baton::broker {

// The whole broker, less its sockets, disk and clock. The shell calls advance(), then reports a batch of
// events, then calls flush() and carries out output() and take_batch().
class Replica {
 public:
  // `wall_clock` is in microseconds since 1970. It seeds the tokens of an empty store, and nothing else.
  Replica(const Limits& limits, Stored stored, std::uint64_t wall_clock, Time now);

  void advance(Time now);
  void receive(const Route& route, wire::ClientFrame& frame);
  void disconnected(const Route& route);
  void store_progressed(std::uint64_t ticket, std::string failure);
  void flush();

  [[nodiscard]] Time deadline() const;
  Output& output() { return output_; }
  std::optional<StoreBatch> take_batch();

 private:
  [[nodiscard]] wire::Report report(wire::Id call) const;

  Output output_;
  StoreQueue store_;
  Journal journal_{store_};
  Duration clock_offset_;
  std::optional<Primary> primary_;
};

}  // namespace baton::broker

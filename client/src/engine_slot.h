#pragma once

#include <baton/options.h>

#include <atomic>

#include "client/runtime/engine.h"

namespace baton::detail {

// A Client's engine for this process. A forked child gets a new one on first use.
class EngineSlot {
 public:
  // Throws Error if the options are wrong.
  explicit EngineSlot(ClientOptions options);
  EngineSlot(const EngineSlot&) = delete;
  EngineSlot& operator=(const EngineSlot&) = delete;
  ~EngineSlot();

  // Shared, since a call may still be waking up when the Client is destroyed.
  std::shared_ptr<Engine> get();

  // As they were given, with those of a majority in one list.
  [[nodiscard]] const std::vector<std::string>& brokers() const { return options_.brokers; }

 private:
  void start_engine();
  void warn_of_unread_variable();

  ClientOptions options_;
  std::vector<Address> brokers_;
  std::vector<std::size_t> group_sizes_;  // Empty but in majority mode.
  std::optional<Credentials> credentials_;
  std::shared_ptr<Engine> engine_;
  std::atomic<unsigned> generation_ = 0;
};

}  // namespace baton::detail

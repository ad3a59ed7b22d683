#pragma once

#include <string>

#include "broker/journal/store_queue.h"

namespace baton::broker {

// Where a data folder is in use.
struct Site {
  std::string file;     // The identity of its database.
  std::string address;  // Of its broker. It shows a cloned disk, whose files look like the originals.
  BATON_FIELDS(file, address)
  bool operator==(const Site&) const = default;
};

// What a data folder remembers of its sites, so that it notices when it has been moved or copied.
struct Whereabouts {
  Site home;  // Where it last got new records.
  Site last_opened;
  Origin origin = Origin::home;
  std::uint64_t next_id = 0;  // Away from home, its broker runs under this one.
  BATON_MESSAGE(1, home, last_opened, origin, next_id)
  bool operator==(const Whereabouts&) const = default;

  // What it should remember once it has been opened `here`.
  [[nodiscard]] Whereabouts opened_at(const Site& here, bool was_left_running) const;
};

}  // namespace baton::broker

#include "broker/store/whereabouts.h"

#include "common/system/random.h"

namespace baton::broker {

Whereabouts Whereabouts::opened_at(const Site& here, bool was_left_running) const {
  // A new folder has no home yet, and nor has one from release 0.1.
  if (home == Site{} || home == here) return {here, here};
  if (last_opened == here) return *this;
  const bool may_lack_commits =
      origin == Origin::copied || (was_left_running && last_opened.file != here.file);
  return {home, here, may_lack_commits ? Origin::copied : Origin::moved, random_id()};
}

}  // namespace baton::broker

#pragma once

#include "broker/http/claim_walk.h"
#include "broker/http/shortlist.h"
#include "broker/http/text_filter.h"

namespace baton::broker::http {

// One walk of the table that finds a page of names: those that match the filter best, then by longest wait,
// and then by longest hold. A name also matches through the label of any of its claims.
class NameSearch {
 public:
  NameSearch(std::string_view filter, Rank after);

  // Returns whether it has finished.
  bool advance(const Primary& primary, Effort& effort);
  Shortlist<std::string>& found() { return found_; }

 private:
  // What is known of a name so far.
  struct Candidate {
    ClaimWalk walk;
    Match by_label = Match::none;
    GroupTime first_wait = group_never;
    GroupTime first_hold = group_never;
    std::uint64_t lowest_key = UINT64_MAX;
  };

  bool consider(const Entry& entry, Candidate& candidate, const Primary& primary, Effort& effort);
  bool note(const Claim& claim, Candidate& candidate, const Sessions& sessions);

  TextFilter filter_;
  std::size_t next_slice_ = 0;
  std::vector<std::pair<std::string, Candidate>> unfinished_;  // Of the last slice.
  Shortlist<std::string> found_;
};

}  // namespace baton::broker::http

#pragma once

#include <map>
#include <tuple>

#include "broker/http/views.h"
#include "broker/primary/primary.h"

namespace baton::broker::http {

// One walk of the table, a page at a time, that keeps the locks most worth showing. It keeps no pointer
// into the table between pages.
class LockScan {
 public:
  // Finds the locks with `filter` in their name, or in a holder's or waiter's label, in either ASCII case.
  explicit LockScan(std::string_view filter);

  // Returns whether that was the last page.
  bool read_page(const Primary& primary, GroupTime now);
  LockList take_list();

 private:
  using Rank =
      std::tuple<GroupTime, GroupTime, std::uint32_t>;  // The first wait, the first hold, and a tie-break.

  void consider(const Entry& entry, const Primary& primary, GroupTime now);
  void collect_claims(const Entry& entry);
  bool matches(std::string_view text);
  bool matches(const Claim& claim, const Sessions& sessions);
  std::vector<ClaimView> views_of(const std::vector<Claim*>& claims, const Primary& primary, GroupTime now);

  std::string filter_;
  std::uint64_t cursor_ = 0;
  std::size_t matched_ = 0;
  std::multimap<Rank, LockView> best_;

  // For the entry in hand.
  std::vector<Claim*> holds_;
  std::vector<Claim*> waits_;
  std::string lowered_;
};

}  // namespace baton::broker::http

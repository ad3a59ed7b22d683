#pragma once

#include "broker/http/claim_walk.h"
#include "broker/http/outlook.h"
#include "broker/http/queries.h"
#include "broker/http/text_filter.h"

namespace baton::broker::http {

// Makes the view of one name over as many turns as its claims need. Each of its lists starts with the labels
// that the filter matches whole. Then come holders in trouble or the head of the queue, and then other
// matches.
class LockReading {
 public:
  LockReading(std::string name, const LockQuery& query);

  // Returns whether it has finished.
  bool advance(const Primary& primary, GroupTime now, Effort& effort);
  LockView take_view() { return std::move(view_); }

 private:
  // Most rows are displaced within their turn, so a view is made only at the end of it.
  struct Row {
    const Claim* unread = nullptr;
    std::size_t place = 0;
    bool matches = false;
    ClaimView view;
  };

  bool visit(const Claim& claim, const Primary& primary, GroupTime now, Effort& effort);
  void offer(Shortlist<Row>& list, const Claim& claim, std::size_t place, bool is_notable,
             const Sessions& sessions);
  void add_totals(const Entry& entry, const Claims& claims, GroupTime now);
  void add_rules(const Entry* entry, const Claims& claims, GroupTime now);

  bool is_own_page_;  // It then has long lists, and only the claims that match.
  TextFilter filter_;
  ClaimWalk walk_;
  std::optional<Forecaster> forecaster_;
  std::size_t holders_seen_ = 0;
  std::size_t waiters_seen_ = 0;
  Shortlist<Row> holders_;
  Shortlist<Row> waiters_;
  Shortlist<Row> sleepers_;
  LockView view_;
};

}  // namespace baton::broker::http

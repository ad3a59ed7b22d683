#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace baton::broker::http {

// A row's place in its list, with the lowest first. No two rows have the same. A page is named by the rank
// that it comes after, so rows that come and go on earlier pages do not shift it.
using Rank = std::array<std::int64_t, 4>;
inline constexpr Rank before_all{-1};

// Where a page lies in its list.
struct Paging {
  std::size_t matched = 0;
  std::size_t skipped = 0;  // The rows on earlier pages.
  std::optional<Rank> previous;
  std::optional<Rank> next;
};

// Picks one page out of rows that arrive in any order. Its memory depends only on the size of the page.
template <class Row>
class Shortlist {
 public:
  Shortlist(std::size_t size, Rank after) : size_(size), after_(after) {}

  // Counts a row. Returns where to put it, or null if it is not on the page so far.
  Row* offer(const Rank& rank) {
    ++matched_;
    if (rank <= after_) {
      ++skipped_;
      earlier_.insert(rank);
      if (earlier_.size() > size_ + 1) earlier_.erase(earlier_.begin());
      return nullptr;
    }
    if (rows_.size() == size_ && !rows_.contains(rank)) {
      has_more_ = true;
      if (rank > rows_.rbegin()->first) return nullptr;
      rows_.erase(std::prev(rows_.end()));
    }
    return &rows_[rank];
  }

  [[nodiscard]] bool has_more() const { return has_more_; }
  std::map<Rank, Row>& rows() { return rows_; }

  [[nodiscard]] Paging paging() const {
    Paging paging{matched_, skipped_};
    if (skipped_ != 0) paging.previous = earlier_.size() > size_ ? *earlier_.begin() : before_all;
    if (has_more_) paging.next = rows_.rbegin()->first;
    return paging;
  }

 private:
  std::size_t size_;
  Rank after_;
  std::size_t matched_ = 0;
  std::size_t skipped_ = 0;
  bool has_more_ = false;
  std::map<Rank, Row> rows_;
  std::set<Rank> earlier_;  // The last ones, which say where the previous page starts.
};

}  // namespace baton::broker::http

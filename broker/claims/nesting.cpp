#include "broker/claims/nesting.h"

#include "broker/claims/listing.h"

namespace baton::broker {
namespace {

// A listing searches once for each nested wait, so a search gives up after this many claims and sessions.
constexpr std::size_t steps_per_search = 500;

bool take_step(std::size_t& steps_left) { return steps_left != 0 && steps_left-- != 0; }

}  // namespace

struct Nesting::Search {
  const Claim& start;
  std::vector<std::string> path;
  std::size_t steps_left = steps_per_search;
  bool met_start = false;
};

void Nesting::add(wire::SessionId child, const wire::Nest& parent) {
  if (problem_with_name(parent.name)) return;
  remove(child);
  parents_[child] = parent;
  children_.emplace(parent.token, child);
}

void Nesting::remove(wire::SessionId child) {
  if (const auto parent = parents_.extract(child)) children_.erase({parent.mapped().token, child});
}

const Claim* Nesting::wait_under(const Claim& hold) const {
  std::size_t steps_left = steps_per_search;
  const std::vector<const Claim*> waits = waits_under(hold, steps_left);
  return waits.empty() ? nullptr : waits.front();
}

std::vector<std::string> Nesting::cycle_of(const Claim& wait) const {
  if (wait.holding() || !parents_.contains(wait.session)) return {};
  Search search{wait};
  return leads_back(wait, search) && search.met_start ? search.path : std::vector<std::string>{};
}

std::vector<const Claim*> Nesting::waits_under(const Claim& hold, std::size_t& steps_left) const {
  std::vector<const Claim*> waits;
  for (std::vector<wire::Token> tokens{hold.token}; !tokens.empty();) {
    const wire::Token token = tokens.back();
    tokens.pop_back();
    for (auto link = children_.lower_bound({token, 0});
         link != children_.end() && link->first == token && take_step(steps_left); ++link) {
      const Session& child = sessions_.at(link->second);
      // The name shows that the token is one of this group's, and one that the child's key may know of.
      if (child.claims.size() > steps_left || !is_held_by(table_, parents_.at(child.id()).name, token))
        continue;
      steps_left -= child.claims.size();
      child.claims.for_each([&](const Claim& claim) {
        if (!claim.holding()) {
          waits.push_back(&claim);
        } else if (claim.token > token) {
          tokens.push_back(claim.token);
        }
      });
    }
  }
  return waits;
}

// One stuck holder is enough to block a lock, but a semaphore frees a permit unless all of them are stuck.
bool Nesting::leads_back(const Claim& wait, Search& search) const {
  const Entry& entry = *wait.entry;
  if (std::ranges::count(search.path, entry.name) != 0) return false;
  search.path.push_back(entry.name);
  const std::size_t depth = search.path.size();
  const bool needs_all = is_counted(wait.kind);
  bool is_stuck = false;
  for (const Claim* hold = entry.first_holder; hold != nullptr; hold = hold->next_holder) {
    search.path.resize(depth);
    is_stuck = take_step(search.steps_left) && leads_back_through(*hold, search);
    if (is_stuck != needs_all || search.steps_left == 0) break;
  }
  if (!is_stuck) search.path.resize(depth - 1);
  return is_stuck;
}

bool Nesting::leads_back_through(const Claim& hold, Search& search) const {
  std::vector<const Claim*> waits = waits_under(hold, search.steps_left);
  if (hold.session != 0 && hold.owner != 0) {
    for (const Claim* own : sessions_.at(hold.session).claims.waits()) {
      if (!take_step(search.steps_left)) break;
      if (own->owner == hold.owner) waits.push_back(own);
    }
  }
  if (std::ranges::count(waits, &search.start) != 0) return search.met_start = true;
  // Another wait for the same permits is stuck if the first is.
  return std::ranges::any_of(waits, [&](const Claim* wait) {
    return (is_counted(wait->kind) && wait->entry == search.start.entry) || leads_back(*wait, search);
  });
}

}  // namespace baton::broker

#include "tests/sim/holds.h"

namespace baton::sim {

std::string Hold::describe() const {
  const char* how = kind.limit != 0 ? "a permit of" : kind.shared ? "shared" : "exclusive";
  return fmt::format("{} ({} {}, token {})", name_of(client), how, name, token);
}

Kind kind_of(const wire::Terms& terms) {
  const bool is_defined = terms.name == defined_pool && (terms.limit != 0 || terms.job->permits != 0);
  return {is_defined ? largest_pool : terms.limit, terms.shared || terms.job->is_throttle};
}

bool conflict(Kind one, Kind other) { return one != other || one.capacity() == 1; }

wire::Token Holds::floor(const std::string& name, Kind kind) const {
  wire::Token floor = 0;
  if (const auto found = greatest_.find(name); found != greatest_.end()) {
    for (const auto& [other, token] : found->second) {
      if (conflict(kind, other)) floor = std::max(floor, token);
    }
  }
  return floor;
}

Holds::Handle Holds::begin(const Hold& hold, wire::Token floor) {
  check_exclusion(hold);
  check_token(hold, floor);
  return holds_.insert(holds_.end(), hold);
}

void Holds::extend(Handle hold, Time until) {
  if (std::exchange(hold->until, until) < until) check_exclusion(*hold);
}

void Holds::upgrade(Handle hold, wire::Token token, wire::Token floor) {
  hold->kind.shared = false;
  hold->token = token;
  check_exclusion(*hold);
  check_token(*hold, floor);
}

void Holds::end(Handle hold, Time kept_until) {
  std::erase_if(kept_, [this](const Hold& kept) { return kept.until <= world_.now(); });
  stop_work(hold, kept_until);
  kept_.splice(kept_.end(), holds_, hold);
}

// Only a holder that is at work uses its slots, but what it leaves behind takes as much room.
void Holds::stop_work(Handle hold, Time kept_until) {
  for (std::string& slot : hold->slots) slot = fmt::format("left by {}", hold->token);
  hold->has_stopped = true;
  extend(hold, kept_until);
}

const Hold* Holds::choose_to_revoke(std::size_t choice) {
  if (holds_.empty()) return nullptr;
  const Hold& hold = *std::next(holds_.begin(), static_cast<std::ptrdiff_t>(choice % holds_.size()));
  const auto has_stopped = [&hold](const Hold& other) {
    return other.token == hold.token && other.has_stopped;
  };
  if (std::ranges::any_of(holds_, has_stopped) || std::ranges::any_of(kept_, has_stopped)) return nullptr;
  revoked_.insert(hold.token);
  return &hold;
}

void Holds::check_exclusion(const Hold& hold) const {
  if (!hold.promised || hold.until <= world_.now()) return;
  std::set<std::pair<test::Machine, wire::Token>> others;  // A re-entry has its hold's token.
  std::size_t units = std::max<std::size_t>(hold.slots.size(), 1);
  for (const std::list<Hold>* list : {&holds_, &kept_}) {
    for (const Hold& other : *list) {
      if (other.name != hold.name || !other.promised || other.until <= world_.now()) continue;
      if (other.client == hold.client && other.token == hold.token) continue;
      if (others.emplace(other.client, other.token).second)
        units += std::max<std::size_t>(other.slots.size(), 1);
      if (other.kind == hold.kind && units <= hold.kind.capacity()) {
        check_slots(hold, other);
        continue;
      }
      throw Violation("exclusion",
                      fmt::format("{} holds, and so does {} for another {}", hold.describe(),
                                  other.describe(), format_duration(other.until - world_.now())));
    }
  }
}

void Holds::check_slots(const Hold& hold, const Hold& other) const {
  log_.count(Path::slots_compared, !hold.slots.empty() && !other.slots.empty());
  if (const auto slot = std::ranges::find_first_of(hold.slots, other.slots); slot != hold.slots.end())
    throw Violation("slots",
                    fmt::format("{} has slot {}, and so does {}", hold.describe(), *slot, other.describe()));
}

// A grant that comes too late to be held may have been overtaken by a later one.
void Holds::check_token(const Hold& hold, wire::Token floor) {
  if (hold.promised && hold.until > world_.now()) floor = this->floor(hold.name, hold.kind);
  if (hold.token <= floor || hold.token >= limits::token_bound)
    throw Violation("tokens", fmt::format("{} follows token {}", hold.describe(), floor));
  auto& kinds = greatest_[hold.name];
  const auto same =
      std::find_if(kinds.begin(), kinds.end(), [&](auto& one) { return one.first == hold.kind; });
  if (same == kinds.end()) {
    kinds.emplace_back(hold.kind, hold.token);
  } else {
    same->second = std::max(same->second, hold.token);
  }
}

}  // namespace baton::sim

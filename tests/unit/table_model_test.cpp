// The lock table and the deadlock search against a plain model: one list of claims, searched from the top.
#include <rapidcheck.h>

#include <list>

#include "broker/table/deadlock.h"
#include "tests/support/catch.h"

namespace baton::broker {
namespace {

struct ModelClaim {
  std::uint64_t id = 0;
  std::uint64_t owner = 0;
  std::set<std::string> names;
  Kind kind;
  Standing standing = Standing::waiting;
  std::int8_t priority = 0;
};

// By priority, and then in order of arrival.
using Model = std::vector<ModelClaim>;

bool may_enter(const Model& model, const ModelClaim& wait) {
  for (const std::string& name : wait.names) {
    std::size_t units = wait.kind.units;
    for (const ModelClaim& other : model) {
      if (other.id == wait.id || !other.names.contains(name)) continue;
      if (other.standing == Standing::holding) {
        units += other.kind.units;
        if (other.kind.mode != wait.kind.mode || units > capacity(wait.kind)) return false;
      }
      if (other.standing <= Standing::away && &other < &wait) return false;
    }
  }
  return wait.standing == Standing::waiting;
}

void grant_all(Model& model) {
  for (ModelClaim& claim : model) {
    if (may_enter(model, claim)) claim.standing = Standing::holding;
  }
}

// Lets every owner that is not waiting finish, for as long as any can.
bool has_deadlock(Model model) {
  std::set<std::uint64_t> waiting;
  do {
    grant_all(model);
    waiting.clear();
    for (const ModelClaim& claim : model) {
      if (claim.standing == Standing::waiting) waiting.insert(claim.owner);
    }
  } while (std::erase_if(model, [&](const ModelClaim& claim) { return !waiting.contains(claim.owner); }) !=
           0);
  return !model.empty();
}

class TableAndModel {
 public:
  void add(ModelClaim wanted) {
    wanted.id = ++last_id_;
    Claim* first = nullptr;
    for (const std::string& name : wanted.names) {
      Claim& part = claims_.emplace_back();
      part.key = ++last_key_;
      part.id = wanted.id;
      part.owner = wanted.owner;
      part.kind = wanted.kind;
      part.priority = wanted.priority;
      if (wanted.names.size() == 1 && table.try_hold(part, name)) break;
      if (first == nullptr) first = &part;
      std::swap(part.sibling, first->sibling);
      table.enqueue(part, name);
    }
    const auto is_lower = [&wanted](const ModelClaim& other) { return other.priority < wanted.priority; };
    const auto place = std::ranges::find_if(model, is_lower);
    model.insert(place, std::move(wanted));
    settle();
  }

  void remove(std::uint64_t id) {
    claims_.remove_if([&](Claim& claim) { return claim.id == id && (table.remove(claim), true); });
    std::erase_if(model, [id](const ModelClaim& claim) { return claim.id == id; });
    settle();
  }

  void set_standing(ModelClaim& wait, Standing standing) {
    wait.standing = standing;
    for (Claim& claim : claims_) {
      if (claim.id == wait.id) table.set_standing(claim, standing, claim.since);
    }
    settle();
  }

  LockTable table;
  Model model;

 private:
  void settle() {
    while (Claim* next = table.next_in_turn()) table.hold(*next);
    grant_all(model);
    std::size_t holds = 0;
    for (const Claim& claim : claims_) {
      const auto modelled =
          std::find_if(model.begin(), model.end(), [&](auto& other) { return other.id == claim.id; });
      RC_ASSERT(claim.holding() == (modelled->standing == Standing::holding));
      holds += claim.holding() ? 1 : 0;
    }
    RC_ASSERT(table.holds() == holds);
    RC_ASSERT(table.waits() == claims_.size() - holds);
  }

  std::list<Claim> claims_;
  std::uint64_t last_id_ = 0;
  std::uint64_t last_key_ = 0;
};

unsigned below(std::size_t bound) { return *rc::gen::resize(100, rc::gen::inRange<unsigned>(0, bound)); }

ModelClaim any_claim(const std::vector<Kind>& kinds) {
  ModelClaim claim{.owner = 1 + below(5), .kind = kinds[below(kinds.size())]};
  if (below(4) == 0) claim.priority = static_cast<std::int8_t>(static_cast<int>(below(3)) - 1);
  for (unsigned count = below(3) == 0 ? 3 : 1; count > 0; --count) claim.names.emplace(1, 'a' + below(4));
  return claim;
}

void check_seeded(const std::function<void()>& property) {
  setenv("RC_PARAMS", "seed=1 max_success=300", 0);  // Set it yourself to try others.
  CHECK(rc::check(property));
}

}  // namespace

TEST_CASE("the table grants exactly what the model grants, and keeps nothing afterwards") {
  check_seeded([] {
    TableAndModel both;
    for (unsigned steps = below(60); steps > 0; --steps) {
      if (both.model.empty() || below(2) == 0) {
        both.add(any_claim({{},
                            {broker::Mode::shared},
                            {broker::Mode::shared},
                            {broker::Mode::permit, 1, 3},
                            {broker::Mode::permit, 2, 3}}));
      } else if (ModelClaim& claim = both.model[below(both.model.size())];
                 claim.standing == Standing::holding || below(2) == 0) {
        both.remove(claim.id);
      } else {
        both.set_standing(claim, static_cast<Standing>(below(3)));
      }
    }
    while (!both.model.empty()) both.remove(both.model.front().id);
    RC_ASSERT(both.table.contended().empty());
    for (const char* name : {"a", "b", "c", "d"}) RC_ASSERT(both.table.find(name) == nullptr);
  });
}

TEST_CASE("the deadlock search finds a cycle exactly when the model is stuck, and its victims free it") {
  int deadlocks = 0;
  check_seeded([&deadlocks] {
    TableAndModel both;
    for (unsigned steps = below(30); steps > 0; --steps) {
      // As the library sends them: an owner re-enters a name that it has, and a thread waits for one thing.
      const ModelClaim wanted = any_claim({{}, {broker::Mode::shared}});
      const auto is_own = [&](const ModelClaim& other) {
        const auto shares = [&](const std::string& name) { return other.names.contains(name); };
        return other.owner == wanted.owner && (other.standing != Standing::holding ||
                                               std::any_of(wanted.names.begin(), wanted.names.end(), shares));
      };
      if (std::none_of(both.model.begin(), both.model.end(), is_own)) both.add(wanted);

      std::vector<std::uint64_t> victims;
      for (const Cycle& cycle : find_deadlocks(both.table)) {
        victims.push_back(cycle.front().wait->id);
        for (std::size_t step = 0; step < cycle.size(); ++step) {
          RC_ASSERT(cycle[step].hold->owner == cycle[(step + 1) % cycle.size()].wait->owner);
        }
      }
      RC_ASSERT(victims.empty() == !has_deadlock(both.model));
      for (const std::uint64_t victim : victims) both.remove(victim);
      RC_ASSERT(!has_deadlock(both.model));
      deadlocks += victims.empty() ? 0 : 1;
    }
  });
  CHECK(deadlocks > 50);
}

}  // namespace baton::broker

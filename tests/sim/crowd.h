#pragma once

#include "tests/sim/worker.h"

namespace baton::sim {

// The client processes, and the workers in each.
class Crowd {
 public:
  struct Process {
    test::FakeClient& client;
    std::deque<Worker> workers;
  };

  explicit Crowd(Stage& stage);

  Process& any() { return *stage_.dice.among(living_); }
  [[nodiscard]] const std::vector<Process*>& living() const { return living_; }

  // Kills it, or lets it close first, and starts another.
  void replace(Process& process, bool closes);

  // Those who are not done, or nothing.
  [[nodiscard]] std::string stragglers() const;

 private:
  Process& start();

  Stage& stage_;
  std::deque<Process> processes_;
  std::vector<Process*> living_;
};

}  // namespace baton::sim

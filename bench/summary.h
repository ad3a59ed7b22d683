// What the table, the JSON and the chart all say about the rounds.
#pragma once

#include "bench/driver.h"

namespace baton::bench {

struct Spread {
  double median = 0;
  double min = 0;
  double max = 0;
};

Spread spread_of(std::vector<double> values);

struct Summary {
  Spread rate;
  Measurement typical;          // Medians of the rounds, but the longest wait of any.
  std::optional<double> ratio;  // Baton's median rate over this one.
};

Summary summarise(const Comparison& comparison, const Series& series);

struct Verdict {
  Target target;
  std::optional<double> ratio;  // Empty unless both sides ran and scored.

  [[nodiscard]] bool met() const { return ratio >= target.ratio; }
};

std::vector<Verdict> judge(const Comparison& comparison);

// Three significant digits, with thousands apart: "0.25", "13.6", "708,000".
std::string rounded(double value);

}  // namespace baton::bench

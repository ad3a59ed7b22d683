#pragma once

#include "bench/driver.h"

namespace baton::bench {

// Both write to stdout.
void print_table(const Plan& plan, const Results& results);
void print_json(const Plan& plan, const Results& results);

}  // namespace baton::bench

#pragma once

#include <string>

#include "bench/driver.h"

namespace baton::bench {

void print_table(const Plan& plan, const Results& results);
std::string as_json(const Plan& plan, const Results& results);
std::string as_svg(const Plan& plan, const Results& results);

}  // namespace baton::bench

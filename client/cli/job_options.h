// The options for pools, priorities, rates and running once.
#pragma once

#include <CLI/CLI.hpp>

#include "client/cli/arguments.h"

namespace baton::cli {

void add_priority_option(CLI::App& app, AcquireOptions& options);
void add_rate_option(CLI::App& app, const std::string& name, std::optional<Rate>& rate,
                     const char* description);
void add_job_options(CLI::App& app, AcquireOptions& options);  // For `run` and `acquire`.
void add_run_options(CLI::App& run, Arguments& arguments);
void add_definition_options(CLI::App& define, Definition& definition);

// Throws if `run --adopt` was given a name, or an option that the hold has already settled.
void check_adoption(const CLI::App& run, const Arguments& arguments);

}  // namespace baton::cli

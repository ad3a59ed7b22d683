// Between the public types for jobs and the core's. What checks an argument throws Error.
#pragma once

#include <baton/info.h>
#include <baton/options.h>

#include "common/wire/messages.h"

namespace baton::detail {

// Turns `once_per` into the key of the present period, so that time spent afterwards cannot change it.
AcquireOptions with_period_fixed(AcquireOptions options);

// Leaves the terms alone if no option for jobs is set, so that a plain lock suits every broker.
void add_job_terms(const AcquireOptions& options, wire::Terms& terms);
wire::JobTerms& job_terms_in(wire::Terms& terms);

wire::Definition checked_definition(const Definition& definition);
Definition info_of(const wire::Definition& definition);
JobInfo info_of(const wire::JobTerms& job);

}  // namespace baton::detail

// Questions that only read the table.
#pragma once

#include "broker/claims/nesting.h"
#include "broker/sessions/sessions.h"
#include "broker/table/lock_table.h"

namespace baton::broker {

// The label of the session that has the claim, or had it.
std::string_view label_of(const Claim& claim, const Sessions& sessions);

wire::ClaimRow row_of(const Claim& claim, const Sessions& sessions, GroupTime now);

// For how long the hold keeps others out if nothing more is heard from its client.
Duration time_to_pass_on(const Claim& hold, const Sessions& sessions, GroupTime now);

// It has no value for a wait, or for a hold that is healthy.
wire::Boxed<wire::Trouble> trouble_of(const Claim& claim, const Sessions& sessions, GroupTime now);

bool is_held_by(const LockTable& table, const std::string& name, wire::Token token);

// Visits few enough entries that no client notices, and returns the next cursor, or 0 at the end.
std::uint64_t walk_page(const LockTable& table, std::uint64_t cursor,
                        const std::function<void(const Entry&)>& visit);

wire::Listing list_locks(const LockTable& table, const Sessions& sessions, const Nesting& nesting,
                         const wire::List& query, GroupTime now);

}  // namespace baton::broker

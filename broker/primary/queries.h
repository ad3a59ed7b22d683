// Questions that only read the table.
#pragma once

#include "broker/primary/sessions.h"
#include "broker/table/lock_table.h"

namespace baton::broker {

bool is_held_by(const LockTable& table, const std::string& name, wire::Token token);

// One page of a listing: few enough locks that no other client notices.
wire::Listing list_locks(const LockTable& table, const Sessions& sessions, const wire::List& query, Time now);

}  // namespace baton::broker

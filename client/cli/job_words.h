// Puts pools, rates and what jobs have asked for into words, which are safe to print.
#pragma once

#include <baton/info.h>

namespace baton::cli {

std::string rate_text(const Rate& rate);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);

// Each is empty if there is nothing to say.
std::string job_text(const HolderInfo& holder);
std::string job_text(const LockInfo& lock, const WaiterInfo& waiter);

// As in "disconnected, and passes on within 3s".
std::string trouble_text(const Trouble& trouble);
std::string pause_text(const PauseInfo& pause);

// Who or what is in the way of the session's wait, as in "held by 'a', place 2 in the queue".
std::string obstacle_text(const LockInfo& lock, std::uint64_t session);

}  // namespace baton::cli

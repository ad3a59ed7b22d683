// What --json prints: one line of ASCII for each result. Scripts depend on the field names.
#pragma once

#include <baton/info.h>
#include <baton/lock.h>
#include <baton/oversight.h>

#include <string>
#include <vector>

namespace baton::cli {

std::string acquire_json(const std::string& name, const DetachedPermits& taken);
std::string check_json(const std::string& name, std::uint64_t token, bool held);
std::string definitions_json(const std::vector<DefinitionInfo>& definitions);
std::string evict_json(const std::string& name, const Intervention& done);
std::string revoke_json(const std::string& name, const Intervention& done);
std::string pauses_json(const std::vector<PauseInfo>& pauses);
std::string resume_json(const std::string& prefix, bool resumed, const std::vector<PauseInfo>& left);
std::string history_json(const History& past);
std::string keygen_json(const std::string& stem, const std::string& public_key);
std::string list_json(const std::vector<LockInfo>& locks);
std::string watch_json(const std::string& name, const std::vector<HolderInfo>& holders);
std::string status_json(const std::vector<BrokerStatus>& brokers);

// Tables use these words too.
const char* mode_name(Mode mode);
const char* role_name(Role role);

}  // namespace baton::cli

#include "client/src/engine_slot.h"

#include <fmt/core.h>
#include <pthread.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "client/core/majority/majority_core.h"
#include "client/src/arguments.h"
#include "common/base/text.h"
#include "common/system/random.h"
#include "common/wire/validate.h"

namespace baton::detail {
namespace {

// Held across fork, so that a child never inherits it locked.
std::mutex& replacement_mutex() {
  static std::mutex mutex;
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  return mutex;
}

// Destroying a parent's engine would wait for threads that the child does not have.
void keep_for_ever(std::shared_ptr<Engine> inherited) {
  static auto* const kept = new std::vector<std::shared_ptr<Engine>>();
  kept->push_back(std::move(inherited));
}

std::string default_label() {
  static const std::string user = [] {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 4096> strings{};
    getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &found);
    return found != nullptr ? std::string(entry.pw_name).substr(0, 64) : std::to_string(geteuid());
  }();
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}@{}:{}", user, host.data(), getpid());
}

std::optional<Credentials> credentials_of(const ClientOptions& options) {
  constexpr std::size_t most_keys = 64;
  if (options.key.empty() && options.broker_keys.empty()) return std::nullopt;
  if (options.key.empty() || options.broker_keys.empty() || options.broker_keys.size() > most_keys) {
    refuse_if(fmt::format(
        "give both this client's key (`key`) and 1 to {} brokers' public keys (`broker_keys`)", most_keys));
  }
  Credentials credentials{read_key_pair(options.key)};
  for (const std::string& key : options.broker_keys) credentials.trusted.push_back(read_public_key(key));
  return credentials;
}

}  // namespace

EngineSlot::EngineSlot(ClientOptions options) : options_(std::move(options)) {
  if (!options_.majority.empty()) options_.brokers.clear();
  for (const std::string& group : options_.majority) {
    const std::vector<std::string> members = split_list(group);
    if (members.empty()) refuse_if("one of the majority's entries has no address");
    options_.brokers.insert(options_.brokers.end(), members.begin(), members.end());
    group_sizes_.push_back(members.size());
  }
  if (!group_sizes_.empty() && (group_sizes_.size() % 2 == 0 || group_sizes_.size() == 1)) {
    refuse_if(
        fmt::format("a majority needs an odd number of independent brokers or groups, at least 3, not {}. "
                    "Give each as an entry of its own: commas join the members of one group",
                    group_sizes_.size()));
  }
  if (options_.brokers.empty() || options_.brokers.size() > most_brokers) {
    refuse_if(fmt::format("give the addresses of 1 to {} brokers", most_brokers));
  }
  if (options_.connect_timeout.get() <= Duration{}) refuse_if("the connect timeout must be above zero");
  refuse_if(problem_with_session(options_.session_timeout.get(), options_.label));
  try {
    for (const std::string& broker : options_.brokers) brokers_.push_back(Address::parse(broker));
    credentials_ = credentials_of(options_);
  } catch (const std::invalid_argument& error) {
    refuse_if(error.what());
  }
  for (const Address& broker : group_sizes_.empty() ? std::vector<Address>{} : brokers_) {
    if (std::count(brokers_.begin(), brokers_.end(), broker) > 1)
      refuse_if(escaped(broker.text()) + " is in the majority twice");
  }
  if (options_.parent) refuse_if(problem_with_name(options_.parent->name));
  const std::scoped_lock lock(replacement_mutex());
  start_engine();
  warn_of_unread_variable();
}

void EngineSlot::warn_of_unread_variable() {
  std::optional<std::string> line = warning_of_unread_variable(options_, std::getenv("BATON_BROKER"));
  if (!line) return;
  if (options_.log) return engine_->warn(std::move(*line));
  std::fputs(("baton: " + *line + "\n").c_str(), stderr);
}

EngineSlot::~EngineSlot() {
  if (!engine_->is_inherited()) {
    engine_->close();
    return;
  }
  const std::scoped_lock lock(replacement_mutex());
  keep_for_ever(std::move(engine_));
}

std::shared_ptr<Engine> EngineSlot::get() {
  if (generation_ == fork_generation()) return engine_;
  const std::scoped_lock lock(replacement_mutex());
  if (engine_->is_inherited()) {
    keep_for_ever(engine_);
    start_engine();
  }
  return engine_;
}

void EngineSlot::start_engine() {
  client::Config config{options_.brokers,
                        options_.session_timeout.get(),
                        options_.connect_timeout.get(),
                        options_.label.empty() ? default_label() : options_.label,
                        options_.release_on_disconnect,
                        random_secret};
  config.logs = options_.log != nullptr;
  if (options_.parent) config.parent = wire::Nest{options_.parent->name, options_.parent->token};
  std::unique_ptr<client::Core> core;
  if (group_sizes_.empty()) {
    core = std::make_unique<client::GroupCore>(std::move(config), BootClock::now());
  } else {
    core = std::make_unique<client::MajorityCore>(std::move(config), group_sizes_, BootClock::now());
  }
  // A fleet must not hammer a broker that is down, but each client must find it again well within its lease.
  // With several brokers it has usually found another.
  const Duration longest_pause =
      std::clamp<Duration>(options_.session_timeout.get() / (brokers_.size() == 1 ? 10 : 5),
                           std::chrono::milliseconds(100), std::chrono::seconds(1));
  try {
    engine_ = std::make_shared<Engine>(brokers_, ConnectionOptions{credentials_, longest_pause},
                                       std::move(core), options_.log);
  } catch (const std::exception& error) {
    throw Error(
        ErrorCode::limit_exceeded,
        fmt::format("cannot start a client: {}. Raise the limit on open files or threads", error.what()));
  }
  generation_ = fork_generation();
}

}  // namespace baton::detail

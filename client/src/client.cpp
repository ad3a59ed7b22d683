#include <baton/client.h>

#include <algorithm>

#include "client/src/arguments.h"
#include "client/src/engine_slot.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/wire/validate.h"

namespace baton {
namespace {

using client::Core;
using client::Feature;
using detail::Engine;
using detail::engine_of;

wire::Listing fetch_page(Engine& engine, const wire::List& query) {
  client::Outcome outcome =
      engine.call([&](Core& core) { return core.group_for(Feature::oversight).query(query); });
  auto* page = outcome.replies.empty() ? nullptr : std::get_if<wire::Listing>(outcome.replies.data());
  if (page == nullptr) throw client::error_for(wire::Code::malformed, "expected a listing");
  return std::move(*page);
}

void fetch_later_waits(Engine& engine, wire::LockRow& row) {
  while (row.more != 0) {
    wire::Listing rest = fetch_page(engine, {.prefix = row.name, .exact = true, .cursor = row.more});
    if (rest.locks.empty()) return;
    std::ranges::move(rest.locks.front().claims, std::back_inserter(row.claims));
    row.more = rest.locks.front().more;
  }
}

std::vector<LockInfo> fetch_listing(Engine& engine, wire::List query) {
  std::vector<LockInfo> locks;
  do {
    wire::Listing page = fetch_page(engine, query);
    for (wire::LockRow& row : page.locks) {
      fetch_later_waits(engine, row);
      locks.push_back(detail::info_of(std::move(row)));
    }
    query.cursor = page.cursor;
  } while (query.cursor != 0);
  return locks;
}

}  // namespace

Client::Client(ClientOptions options) : slot_(std::make_unique<detail::EngineSlot>(std::move(options))) {}
Client::Client(Client&& other) noexcept = default;
Client& Client::operator=(Client&& other) noexcept = default;
Client::~Client() = default;

std::uint64_t Client::connect() {
  return engine_of(slot_)->call([](Core& core) { return core.connect(); }).number;
}

Lock Client::acquire(std::string_view name, const AcquireOptions& options) {
  return engine_of(slot_)->acquire(detail::own_wish_for(name, options), options.cancel);
}

std::optional<Lock> Client::try_acquire(std::string_view name, const AcquireOptions& options) {
  client::Wish wish = detail::own_wish_for(name, options);
  wish.timeout = Duration{};
  try {
    return engine_of(slot_)->acquire(std::move(wish), options.cancel);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::busy) throw;
    return std::nullopt;
  }
}

std::vector<Lock> Client::acquire_all(const std::vector<std::string>& names, const AcquireOptions& options) {
  if (names.empty()) throw Error(ErrorCode::invalid_argument, "acquire_all needs at least one name");
  const std::shared_ptr<Engine> engine = engine_of(slot_);
  const auto reenter = [&](const std::string& name) {
    client::Wish wish = detail::own_wish_for(name, {.mode = options.mode,
                                                    .limit = options.limit,
                                                    .timeout = options.timeout,
                                                    .ttl = options.ttl,
                                                    .min_hold = options.min_hold,
                                                    .owner = options.owner,
                                                    .reentrant = options.reentrant});
    wish.only_reenter = true;
    return engine->acquire(std::move(wish), {});
  };
  std::vector<Lock> locks;
  std::vector<std::string> missing;
  for (const std::string& name : names) {
    const bool repeated = std::find(missing.begin(), missing.end(), name) != missing.end();
    if (repeated && (options.limit || !options.reentrant))
      throw Error(ErrorCode::invalid_argument, quoted(name) + " is named twice");
    if (locks.emplace_back(reenter(name)).token() == 0 && !repeated) missing.push_back(name);
    if (missing.size() > limits::names_at_once) break;
  }
  if (missing.empty()) return locks;

  client::Wish wish = detail::own_wish_for(missing.front(), options);
  wish.also.assign(missing.begin() + 1, missing.end());
  detail::refuse_if(problem_with_terms(wish.terms, wish.also));
  std::vector<Lock> granted = engine->acquire_all(std::move(wish), options.cancel);
  for (const Lock& lock : locks) {
    if (lock.token() != 0 && !lock.held())
      throw Error(ErrorCode::lost, quoted(lock.name()) + " was lost during the wait for the other names");
  }
  auto next = granted.begin();
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (locks[index].token() != 0) continue;
    locks[index] =
        next != granted.end() && next->name() == names[index] ? std::move(*next++) : reenter(names[index]);
  }
  return locks;
}

void Client::acquire_async(std::string_view name, const AcquireOptions& options,
                           std::function<void(AcquireResult)> done) {
  if (!done) throw Error(ErrorCode::invalid_argument, "acquire_async needs a callback");
  const std::shared_ptr<Engine> engine = engine_of(slot_);
  try {
    engine->acquire_async(detail::wish_for(name, options), options.cancel, done);
  } catch (const Error& error) {
    engine->fail_async(error, std::move(done));
  }
}

DetachedHold Client::acquire_detached(std::string_view name, const AcquireOptions& options) {
  if (!options.ttl) throw Error(ErrorCode::invalid_argument, "a detached hold needs a TTL");
  client::Wish wish = detail::wish_for(name, options);
  wish.detached = true;
  wish.owner.clear();
  const client::Outcome granted =
      engine_of(slot_)->call([&](Core& core) { return core.acquire(std::move(wish)); }, options.cancel);
  return {detail::handle_text(granted.number, granted.handle), granted.number};
}

void Client::renew_detached(std::string_view handle, std::optional<TimeSpan> ttl) {
  const wire::RenewDetached request{detail::parse_handle(handle), 0,
                                    detail::checked_ttl(ttl).value_or(Duration{})};
  engine_of(slot_)->call(
      [&](Core& core) { return core.group_for(Feature::detached_holds).request(request); });
}

void Client::release_detached(std::string_view handle) {
  const wire::ReleaseDetached request{detail::parse_handle(handle)};
  engine_of(slot_)->call(
      [&](Core& core) { return core.group_for(Feature::detached_holds).request(request); });
}

bool Client::check(std::string_view name, std::uint64_t token) {
  const std::string checked = detail::checked_name(name);
  return engine_of(slot_)->call([&](Core& core) { return core.check(checked, token); }).number != 0;
}

Watch Client::watch(std::string_view name) {
  const std::string checked = detail::checked_name(name);
  const std::shared_ptr<Engine> engine = engine_of(slot_);
  engine->call([](Core& core) { return core.group_for(Feature::watches).connect(); });
  return {
      engine,
      engine->call([&](Core& core) { return core.group_for(Feature::watches).watches().add(checked); }).call};
}

std::vector<LockInfo> Client::list(std::string_view prefix) {
  std::vector<LockInfo> locks =
      fetch_listing(*engine_of(slot_), {0, prefix.empty() ? "" : detail::checked_name(prefix)});
  std::sort(locks.begin(), locks.end(), [](const LockInfo& a, const LockInfo& b) { return a.name < b.name; });
  return locks;
}

LockInfo Client::inspect(std::string_view name) {
  std::vector<LockInfo> locks = fetch_listing(*engine_of(slot_), {0, detail::checked_name(name), true});
  return locks.empty() ? LockInfo{std::string(name)} : std::move(locks.front());
}

std::size_t Client::evict(std::string_view name) {
  const wire::Evict request{detail::checked_name(name)};
  return engine_of(slot_)
      ->call([&](Core& core) { return core.group_for(Feature::oversight).request(request); })
      .number;
}

}  // namespace baton

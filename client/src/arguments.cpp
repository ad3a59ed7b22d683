#include "client/src/arguments.h"

#include <fmt/core.h>

#include <atomic>
#include <charconv>

#include "client/src/job_arguments.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/wire/validate.h"

namespace baton::detail {

void refuse_if(const Problem& problem) {
  if (problem) throw Error(ErrorCode::invalid_argument, *problem);
}

std::string checked_name(std::string_view name) {
  refuse_if(problem_with_name(name));
  return std::string(name);
}

std::optional<Duration> checked_ttl(std::optional<TimeSpan> ttl, std::string_view what) {
  if (!ttl) return std::nullopt;
  refuse_if(problem_with_ttl(ttl->get(), what));
  return ttl->get();
}

client::ClaimSpec spec_for(std::string_view name, const AcquireOptions& options) {
  client::ClaimSpec spec;
  spec.terms.name = name;
  if (options.ttl) spec.terms.ttl = checked_ttl(options.ttl).value_or(Duration{});
  if (options.min_hold && options.min_hold->get() != Duration{}) {
    spec.terms.min_hold = checked_ttl(options.min_hold, "minimum hold").value_or(Duration{});
  }
  if (options.limit == 0U) refuse_if("a semaphore's limit must be at least 1");
  spec.terms.shared = options.mode == Mode::shared;
  spec.terms.limit = options.limit.value_or(0);
  spec.terms.value = options.value;
  add_job_terms(options, spec.terms);
  refuse_if(problem_with_terms(spec.terms));
  if (options.reentrant && !options.owner.empty()) spec.owner = "=" + options.owner;
  if (options.timeout) spec.timeout = options.timeout->get();
  if (options.poll) spec.poll = checked_ttl(options.poll, "poll interval").value_or(Duration{});
  spec.jitter = options.jitter;
  if (!(spec.jitter >= 0 && spec.jitter <= 1))
    refuse_if(fmt::format("jitter must be from 0 to 1, not {}", spec.jitter));
  if (options.cancel.stop_requested())
    throw Error(ErrorCode::cancelled, "cancelled before asking for " + quoted(name));
  return spec;
}

client::ClaimSpec own_spec_for(std::string_view name, const AcquireOptions& options) {
  // Not the thread's id, which a later thread can have again.
  static std::atomic<std::uint64_t> threads = 0;
  thread_local const std::uint64_t this_thread = ++threads;
  client::ClaimSpec spec = spec_for(name, options);
  if (options.reentrant && spec.owner.empty()) spec.owner = std::to_string(this_thread);
  return spec;
}

std::string checked_condition(std::string_view condition) {
  if (problem_with_name(condition))
    refuse_if(fmt::format("a condition's name must be 1 to {} bytes long", limits::name_bytes));
  return std::string(condition);
}

std::optional<Duration> timeout_of(const WaitOptions& options) {
  return options.timeout ? std::optional(options.timeout->get()) : std::nullopt;
}

PauseInfo info_of(const wire::PauseRow& row) {
  return {row.prefix, row.reason, row.label, row.key, std::chrono::floor<std::chrono::milliseconds>(row.age)};
}

static Trouble info_of(const wire::Trouble& row) {
  using std::chrono::milliseconds;
  Trouble trouble{
      row.revoked, row.evicted, row.disconnected, {}, std::chrono::ceil<milliseconds>(row.passes_on)};
  if (row.silent != Duration{}) trouble.silent = std::chrono::floor<milliseconds>(row.silent);
  return trouble;
}

LockInfo info_of(wire::LockRow row) {
  using std::chrono::milliseconds;
  LockInfo info{std::move(row.name)};
  if (row.definition) info.definition = info_of(*row.definition);
  if (row.pause) info.pause = info_of(*row.pause);
  if (row.next_turn > Duration{}) info.next_turn = std::chrono::ceil<milliseconds>(row.next_turn);
  for (wire::ClaimRow& claim : row.claims) {
    const auto age = std::chrono::floor<milliseconds>(claim.age);
    const Mode mode = claim.shared ? Mode::shared : Mode::exclusive;
    const auto limit = claim.limit != 0 ? std::optional(claim.limit) : std::nullopt;
    if (claim.token == 0) {
      info.waiters.push_back({std::move(claim.label), claim.session, age, !claim.away, mode, limit,
                              std::move(claim.cycle), info_of(claim.job->terms)});
      continue;
    }
    info.holders.push_back({std::move(claim.label),
                            claim.session,
                            claim.token,
                            age,
                            {},
                            mode,
                            limit,
                            std::move(claim.value),
                            claim.job->slots,
                            claim.job->preempted,
                            info_of(claim.job->terms)});
    if (claim.trouble) info.holders.back().trouble = info_of(*claim.trouble);
    if (claim.ttl_left != Duration{})
      info.holders.back().ttl_left = std::chrono::ceil<milliseconds>(claim.ttl_left);
  }
  return info;
}

std::string handle_text(wire::Token token, const Secret& secret) {
  return fmt::format("{}-{}", token, to_hex(secret));
}

Handle parse_handle(std::string_view text) {
  text = trim(text);
  const auto dash = text.find_first_not_of("0123456789");
  const bool has_token = dash != 0 && dash != std::string_view::npos && text[dash] == '-';
  const Secret secret = has_token ? secret_from_hex(text.substr(dash + 1)).value_or(Secret{}) : Secret{};
  if (!secret)
    refuse_if("that is not a handle: give all that acquire returned, a token, a dash and 32 hex digits");
  Handle handle{.secret = secret};
  std::from_chars(text.data(), text.data() + dash, handle.token);
  return handle;
}

}  // namespace baton::detail

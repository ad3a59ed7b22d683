#include "client/src/job_arguments.h"

#include <fmt/core.h>

#include <charconv>

#include "client/src/arguments.h"
#include "common/base/text.h"

namespace baton {
namespace detail {
namespace {

constexpr Duration default_remember = std::chrono::days(7);

wire::Rate checked_rate(const std::optional<Rate>& rate) {
  if (!rate) return {};
  const wire::Rate checked{rate->count, rate->per.get()};
  refuse_if(problem_with_rate(checked));
  return checked;
}

std::optional<Rate> info_of(wire::Rate rate) {
  return rate ? std::optional(Rate{rate.count, rate.span}) : std::nullopt;
}

}  // namespace

AcquireOptions with_period_fixed(AcquireOptions options) {
  if (options.once && options.once->empty())
    refuse_if("the key for running once is empty: give one, such as a date");
  const std::optional<Duration> period = checked_ttl(std::exchange(options.once_per, std::nullopt), "period");
  if (!period) return options;
  const auto number = std::chrono::system_clock::now().time_since_epoch() / *period;
  options.once = fmt::format("{}period {} of {}", options.once ? *options.once + ", " : "", number,
                             format_span(*period));
  // A host that is a whole period late must still find the success.
  options.remember = std::max(options.remember.value_or(default_remember).get(), 2 * *period);
  return options;
}

wire::JobTerms& job_terms_in(wire::Terms& terms) {
  terms.revision = wire::Revision::release_0_2;
  return terms.job.edit();
}

void add_job_terms(const AcquireOptions& options, wire::Terms& terms) {
  if (!options.permits && options.priority == 0 && !options.rate && !options.supersede && !options.preempt &&
      !options.once && !options.once_per && !options.remember) {
    return;
  }
  if (options.permits == 0U) refuse_if("the number of permits must be at least 1");
  const AcquireOptions fixed = with_period_fixed(options);
  if (fixed.remember && !fixed.once)
    refuse_if("only a job that runs once is remembered: give it a key or a period");
  job_terms_in(terms) = {
      .permits = fixed.permits.value_or(0),
      .priority = fixed.priority,
      .rate = checked_rate(fixed.rate),
      .newest = fixed.preempt     ? wire::Newest::preempt
                : fixed.supersede ? wire::Newest::supersede
                                  : wire::Newest::no,
      .once_key = fixed.once.value_or(""),
      .remember = fixed.once ? fixed.remember.value_or(default_remember).get() : Duration{}};
}

wire::Definition checked_definition(const Definition& definition) {
  if (definition.limit == 0U) refuse_if("a pool's limit must be at least 1");
  if (definition.limit && !definition.items.empty())
    refuse_if("a pool has either a limit or items, which are their own limit: drop one of the two");
  wire::Definition checked{definition.limit.value_or(static_cast<std::uint32_t>(definition.items.size())),
                           definition.items, checked_rate(definition.rate),
                           definition.max_waiters.has_value(), definition.max_waiters.value_or(0)};
  if (checked.is_empty()) refuse_if("a definition needs a limit, items, a rate or a bound on its queue");
  refuse_if(problem_with_definition(checked));
  return checked;
}

Definition info_of(const wire::Definition& definition) {
  const bool has_limit = definition.limit != 0 && definition.items.empty();
  return {.limit = has_limit ? std::optional(definition.limit) : std::nullopt,
          .items = definition.items,
          .rate = info_of(definition.rate),
          .max_waiters = definition.bounds_queue ? std::optional(definition.max_waiters) : std::nullopt};
}

JobInfo info_of(const wire::JobTerms& job) {
  return {.permits = job.permits != 0 ? std::optional(job.permits) : std::nullopt,
          .priority = job.priority,
          .rate = info_of(job.rate),
          .supersede = job.newest == wire::Newest::supersede,
          .preempt = job.newest == wire::Newest::preempt,
          .once = job.once_key.empty() ? std::nullopt : std::optional(job.once_key),
          .throttle = job.is_throttle,
          .adopted = job.adopts};
}

}  // namespace detail

Rate Rate::parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::string_view digits = trim(text.substr(0, slash));
  std::uint32_t count = 0;
  const auto [rest, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
  const std::string span(slash == std::string_view::npos ? "" : trim(text.substr(slash + 1)));
  if (error != std::errc() || rest != digits.data() + digits.size() || span.empty())
    detail::refuse_if(quoted(text) + " is not a rate: write it like 10/1s, 100/1m or 5/1h");
  const Rate rate{
      count, TimeSpan::parse(std::isalpha(static_cast<unsigned char>(span[0])) != 0 ? "1" + span : span)};
  detail::checked_rate(rate);
  return rate;
}

}  // namespace baton

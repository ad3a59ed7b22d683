#pragma once

#include <baton/export.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace baton {

// Any std::chrono duration, rounded up to microseconds. Huge ones, like hours::max(), saturate.
class TimeSpan {
 public:
  template <class Rep, class Period>
  constexpr TimeSpan(std::chrono::duration<Rep, Period> span)  // NOLINT(google-explicit-constructor)
      : value_(saturate(span)) {}

  // Reads "250ms", "5s", "1h30m", "1d", or seconds such as "1.5". Throws ErrorCode::invalid_argument.
  [[nodiscard]] BATON_API static TimeSpan parse(std::string_view text);

  [[nodiscard]] constexpr std::chrono::microseconds get() const { return value_; }

 private:
  static constexpr std::chrono::microseconds saturate(std::chrono::duration<double, std::micro> span) {
    constexpr std::chrono::microseconds bound(std::int64_t{1} << 53);
    if (span > bound) return bound;
    return span > -bound ? std::chrono::ceil<std::chrono::microseconds>(span) : -bound;
  }

  std::chrono::microseconds value_;
};

// The hold that a process runs under, as the command of `baton run` does.
struct ParentHold {
  std::string name;
  std::uint64_t token = 0;
};

enum class LogLevel { info, warning };

struct ClientOptions {
  // The defaults, changed by BATON_BROKER, BATON_SESSION_TIMEOUT, BATON_CONNECT_TIMEOUT, BATON_LABEL,
  // BATON_KEY and BATON_BROKER_KEY, with `parent` from BATON_LOCK and BATON_TOKEN. An empty variable counts
  // as unset. Throws ErrorCode::invalid_argument for a duration that it cannot read.
  [[nodiscard]] BATON_API static ClientOptions from_env();

  // The members of one group: host:port, a bare host, [v6]:port, tcp://... or ipc://...
  std::vector<std::string> brokers = {"127.0.0.1:7411"};

  // Majority mode, in place of `brokers`: an odd number of independent brokers or groups, a group's members
  // separated by commas. A lock is held while most of them have granted it. There is no order among
  // waiters, and only exclusive and shared locks: see docs/majority.md.
  std::vector<std::string> majority = {};

  // How long the broker keeps this client's holds after its last heartbeat.
  TimeSpan session_timeout = std::chrono::seconds(5);

  // How long a call may go without a broker's answer. A wait that a broker has accepted is bound only
  // by its own timeout, and so outlasts any outage.
  TimeSpan connect_timeout = std::chrono::seconds(5);

  // Shown to operators, and never an identity. Empty means user@host:pid.
  std::string label = {};

  // Frees this client's holds as soon as its connection closes. This gives up mutual exclusion: a live
  // holder whose connection breaks still sees held() for a while after another has been granted.
  bool release_on_disconnect = false;

  // For brokers that have keys: this client's .key file, and the .pub files that they may have. Each can
  // also be the key's own text. See docs/security.md.
  std::string key = {};
  std::vector<std::string> broker_keys = {};

  // Lets the broker show when this client waits for a lock that leads back to its parent: see
  // WaiterInfo::cycle. It never changes who is granted what.
  std::optional<ParentHold> parent = {};

  // Told of each lost hold, lost session and lost broker, and of the broker's return, in a line that is safe
  // to print. It runs on a library thread that does nothing else, and must not throw. While 1,024 lines are
  // waiting for it, further ones are only counted.
  std::function<void(LogLevel, const std::string&)> log = {};

  // If `brokers` is the default while BATON_BROKER names others, says so once, through `log` or else on
  // stderr. from_env() turns this off.
  bool warn_if_env_differs = true;
};

enum class Mode { exclusive, shared };

// At most `count` grants of a name in any stretch of time that is `per` long.
struct Rate {
  // Reads "10/1s", "100/m" or "5/1h30m". Throws ErrorCode::invalid_argument.
  [[nodiscard]] BATON_API static Rate parse(std::string_view text);

  std::uint32_t count;
  TimeSpan per;
};

// What is stored about a name, and beats what its users ask for. It needs at least one of these.
struct Definition {
  // Makes the name a pool of this many permits, whose slots are the numbers from 0.
  std::optional<std::uint32_t> limit = {};
  // In place of `limit`: makes it a pool with a permit for each of up to 1,024 items, which are its slots.
  std::vector<std::string> items = {};
  std::optional<Rate> rate = {};
  // A wait that would make the queue longer than this fails with ErrorCode::busy.
  std::optional<std::uint32_t> max_waiters = {};
};

struct AcquireOptions {
  // Readers and writers share one queue, so neither starves. Readers that are next to each other in it
  // enter together.
  Mode mode = Mode::exclusive;

  // Makes the name a semaphore, and takes one of this many permits. All its users must give the same
  // number, unless it is defined. Each acquire takes another permit: there is no re-entry.
  std::optional<std::uint32_t> limit = {};

  // The longest wait. Unset waits for ever; zero or less tries once.
  std::optional<TimeSpan> timeout = {};

  // Tries at this interval, and never joins the queue. A poller has no place in line, so it can starve.
  std::optional<TimeSpan> poll = {};

  // Each poll interval is drawn from poll * [1 - jitter, 1 + jitter]. From 0 to 1.
  double jitter = 0.2;

  // The hold ends this long after its grant or last renewal, even if the holder is alive.
  std::optional<TimeSpan> ttl = {};

  // The lock stays taken for this long after the grant, even if the holder releases it or dies.
  std::optional<TimeSpan> min_hold = {};

  // Shown to watchers while this is held: a leader's address, say. Up to 1,024 bytes.
  std::string value = {};

  // Who may re-enter the hold, within this Client. Empty means the calling thread, or for an async
  // acquire, nobody.
  std::string owner = {};

  // Stopping it ends the wait with ErrorCode::cancelled. It has no effect once the lock is granted.
  std::stop_token cancel = {};

  // If false, the hold has no owner, like a std::mutex that is handed between threads: it never re-enters, is
  // never re-entered, and takes no part in finding deadlocks. Use it in jobs that share a pool's threads.
  bool reentrant = true;

  // The rest are for jobs: see docs/jobs.md.

  // Takes this many permits, all or none, up to 1,024. The pool's size is the name's definition, or `limit`.
  std::optional<std::uint32_t> permits = {};
  // From -100 to 100. A higher one goes ahead in the queue, but takes nothing from a holder.
  int priority = 0;
  // Holds the grant back until the name's earlier grants leave room for it. A definition's rate beats it.
  std::optional<Rate> rate = {};
  // Ends the earlier waits on the name that have this or `preempt`, with ErrorCode::superseded.
  bool supersede = false;
  // The same, and such a holder loses its hold. The lock passes on when that holder releases it.
  bool preempt = false;
  // Fails with ErrorCode::already_done if a holder of the name has called Lock::mark_done() for this key.
  std::optional<std::string> once = {};
  // The same, with a key for the present period. Periods are this long, and count from 1970 UTC.
  std::optional<TimeSpan> once_per = {};
  // For how long a success is remembered: by default 7 days, and at least twice `once_per`.
  std::optional<TimeSpan> remember = {};
};

// For waiting on a condition or a watch.
struct WaitOptions {
  std::optional<TimeSpan> timeout = {};
  std::stop_token cancel = {};
};

}  // namespace baton

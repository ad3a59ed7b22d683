// What each --help ends with.
#pragma once

#include <string>

namespace baton::cli::help {

inline constexpr const char* baton = R"(Examples:
  baton run backup -- rsync -a src/ dst/   Wait for the lock, then run rsync
  baton run -n report -c 'make | tee log'  Exit 75 if the lock is taken
  baton flock -n /run/lock/job ./job       A line of flock, now across hosts
  handle=$(baton acquire deploy --ttl 5m)  Hold a lock across several commands
  baton release "$handle"
  baton list                               See who holds and who waits
  baton watch leader                       Follow who holds a lock
  baton --majority h1 --majority h2 --majority h3 run backup -- ./backup

The options above may stand before or after the subcommand, but only before
flock. A duration D is 250ms, 5s, 2m, 1h30m, 1d, or seconds such as 1.5.

Exit codes:
  64  bad usage                  74  the broker's disk is failing
  69  no broker or majority      75  busy, or timed out
  70  protocol error             76  the lock was lost
  71  a system call failed       77  not permitted)";

inline constexpr const char* run = R"(Examples:
  baton run backup -- rsync -a src/ dst/
  baton run -w 30s db -c 'migrate --fence "$BATON_TOKEN"'
  baton run -n -E 0 --min-hold 30s nightly -- ./report   Once across all hosts
  baton run -s index -- ./search                         With other readers
  baton run --limit 4 gpus -- ./train                    At most four at a time
  baton run account/1 account/2 -- ./transfer            Both locks or neither
  baton run leader --value 10.0.0.1:80 -- ./serve        Lead, and tell watchers

The command gets BATON_LOCK and BATON_TOKEN, with a line for each name, and
signals sent to baton. If a lock cannot be kept, or baton is killed, the command
and its descendants get TERM, then KILL, before anyone else can get the lock.

The exit code is the command's own, or 128 + its signal. Otherwise it is 69 (no
broker or majority), 75 (busy), 76 (lock lost), or 126 or 127 (not started).)";

inline constexpr const char* self_locking_line =
    R"([ "${FLOCKER:-}" = "$0" ] || exec env FLOCKER="$0" baton flock -n "$0" "$0" "$@")";

// The whole of it, since CLI11 does not read this command line. The layout is CLI11's, for the man page.
inline std::string flock() {
  return std::string(R"(Hold a lock while a command runs, with the command line of flock(1)
Usage: baton flock [OPTIONS] FILE COMMAND [ARG...]
       baton flock [OPTIONS] FILE -c TEXT

Options:
  -h,--help                   Print this help
  -V,--version                Print the version
  -s,--shared                 Admit other shared holders
  -x,--exclusive              Admit no other holder (the default). Also -e
  -u,--unlock                 Run the command under no lock at all
  -n,--nonblock               Try once. Also --nb
  -w,--timeout SECONDS        Wait at most this long (for ever). Also --wait
  -E,--conflict-exit-code N   Exit with N, not 1, if the lock is busy
  -o,--close                  Keep the lock from processes that outlive the command
  -F,--no-fork                Accepted. The command still has a process of its own
  -c,--command TEXT           After FILE: run TEXT with $SHELL
  --verbose                   Say how long the wait took, or why it failed

Examples:
  baton flock -n /run/lock/backup rsync -a src/ dst/
  baton --broker 10.0.0.1 flock -w 30 /srv/data -c 'make | tee log'

The lock's name is FILE's absolute path, with symlinks resolved, so that must
be the same on every host. FILE is locked on this host too. The broker comes
from BATON_BROKER, which cron can read from /etc/environment or the crontab.

The exit codes are flock's, and also 69 (no broker) and 76 (the lock was lost,
and the command was stopped). A descriptor cannot be locked. A script runs
itself under the lock if it starts with this line:
  )") + self_locking_line +
         "\n";
}

inline constexpr const char* acquire = R"(Example:
  handle=$(baton acquire deploy --ttl 5m) || exit
  ./deploy --fence "${handle%%-*}"         A handle starts with its token
  baton release "$handle")";

inline constexpr const char* renew = R"(Example:
  baton renew "$handle" --ttl 5m || exit   Exits 76 if the hold has ended)";

inline constexpr const char* release = R"(Example:
  baton release "$handle"                  Exits 76 if the hold had ended)";

inline constexpr const char* check = R"(Example:
  baton check "$BATON_LOCK" "$BATON_TOKEN" && mv draft final)";

inline constexpr const char* list = R"(Examples:
  baton list jobs/
  baton list --json | jq -r '.[].holders[].label')";

inline constexpr const char* watch = R"(Examples:
  baton watch leader
  baton watch leader --json | jq --unbuffered -r '.holders[].value'

The first line is the present state. It runs until it gets a signal or its
output is closed, through restarts and failovers too.)";

inline constexpr const char* status = R"(Examples:
  baton status --broker 10.0.0.1:7411      Exits 69 if there is no primary
  baton status --majority h1 --majority h2 --majority h3
                                           Exits 69 unless most have a primary)";

inline constexpr const char* evict = R"(Example:
  baton evict backup

The holder loses every lock of its session. Each passes on once the holder has
let go of it, or its lease has ended.)";

inline constexpr const char* switchover = R"(Example:
  baton switchover --broker 10.0.0.1,10.0.0.2

Holders and waiters notice only a pause. Exits 69 if no standby is in sync.)";

inline constexpr const char* promote = R"(Example:
  baton promote --force --broker 10.0.0.2

Of the brokers given, it promotes the one with the newest data.)";

inline constexpr const char* keygen = R"(Example:
  baton keygen broker && baton keygen worker
  cat > batond.toml <<EOF
  key = "broker.key"
  [[keys]]
  name = "worker"
  public_key = "worker.pub"
  role = "user"
  EOF
  batond --config batond.toml &
  baton --key worker.key --broker-key broker.pub run job -- true

It prints the public key, and replaces no file.)";

inline constexpr const char* promotion_risk =
    "A forced promotion overrules the arbiter. If the old primary is still running where this broker cannot "
    "see it, a lock can have two holders. Detached holds that this broker never saw are forgotten, and "
    "tokens "
    "rise only if its wall clock is right. It grants nothing for one --max-session-timeout.";

inline constexpr const char* shared_ending = R"(

See 'baton --help' for --broker, --json and the other global options.)";

}  // namespace baton::cli::help

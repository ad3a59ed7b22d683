// The text that follows the options in each --help. help2man makes the man pages from it, and keeps a line
// apart only if it starts with "$ " or has two columns.
#pragma once

#include <string>

namespace baton::cli::help {

inline constexpr const char* baton =
    R"(These options may stand before or after the subcommand, but must come before
flock. A duration D is 250ms, 5s, 2m, 1h30m, 1d, or seconds such as 1.5.

Exit codes:
  64  The command line is wrong
  69  No broker, or no majority, is able to answer
  70  baton and the broker do not understand each other
  71  A system call failed
  74  The broker's disk is failing
  75  The lock is busy, or the wait was superseded or revoked
  76  The lock was lost
  77  Your key may not do that

Examples:
  Wait for the lock, then run rsync:
    $ baton run backup -- rsync -a src/ dst/
  Make a line of flock work across hosts:
    $ baton flock -n /run/lock/job ./job
  Hold a lock across several commands:
    $ handle=$(baton acquire deploy --ttl 5m)
    $ baton release "$handle"
  See who holds and who waits:
    $ baton list
  Lock on most of three independent brokers:
    $ baton --majority h1 --majority h2 --majority h3 run job -- ./job)";

inline constexpr const char* run =
    R"(The command gets BATON_LOCK, BATON_TOKEN and, with permits, BATON_SLOT. Each has
a line for each name. Signals sent to baton are passed on to it. If a lock cannot
be kept, or baton is killed, the command and its descendants get TERM and then
KILL before anyone else can get the lock.

A baton inside the command does not share the lock. If its wait leads back to
this lock, it warns of the cycle and keeps waiting.

The exit code is the command's own, or 128 + its signal. Otherwise it is 69 (no
broker can answer, whatever -E says), 75 (busy, superseded or revoked), 76 (lock
lost, preempted or revoked), or 126 or 127 (the command did not start).

Examples:
  Wait up to 30 seconds, and pass the token on:
    $ baton run -w 30s db -c 'migrate --fence "$BATON_TOKEN"'
  Let a cron job succeed on only one of several hosts each day:
    $ baton run --once-per 1d nightly -- ./report
  Share the lock with other readers:
    $ baton run -s index -- ./search
  Run at most four at a time:
    $ baton run --limit 4 gpus -- ./train
  Take two of a pool's items, ahead of the others:
    $ baton run --permits 2 --priority 10 gpus -c 'train --devices "$BATON_SLOT"'
  Stop older deploys, and run this one:
    $ baton run --preempt deploy -- ./deploy
  Take both locks or neither:
    $ baton run account/1 account/2 -- ./transfer
  Become the leader, and show watchers an address:
    $ baton run leader --value 10.0.0.1:80 -- ./serve)";

inline constexpr const char* self_locking_line =
    R"([ "${FLOCKER:-}" = "$0" ] || exec env FLOCKER="$0" baton flock -n "$0" "$0" "$@")";

// CLI11 does not parse this subcommand, so its whole help is written out here, in CLI11's layout.
inline std::string flock() {
  return std::string(R"(Hold a lock while a command runs, with the command line of flock(1)
Usage: baton flock [OPTIONS] FILE COMMAND [ARG...]
  or:  baton flock [OPTIONS] FILE -c TEXT

Options:
  -h,--help                   Print this help
  -V,--version                Print the version
  -s,--shared                 Admit other shared holders
  -x,--exclusive              Admit no other holder (the default). Also -e
  -u,--unlock                 Run the command under no lock at all
  -n,--nonblock               Try once. Also --nb
  -w,--timeout SECONDS        Wait at most this long (for ever). Also --wait
  -E,--conflict-exit-code N   Exit with N, not 1, if the lock is busy
  -o,--close                  Let background processes run on without the lock
  -F,--no-fork                Accepted, but changes nothing
  -c,--command TEXT           After FILE: run TEXT with $SHELL
  --verbose                   Say how long the wait took, or why it failed

The lock's name is FILE's absolute path, with symlinks resolved, so that must
be the same on every host. FILE is locked on this host too. The broker comes
from BATON_BROKER, which cron can read from /etc/environment or the crontab.

The exit codes are flock's, and also 69 (no broker) and 76 (the lock was lost,
and the command was stopped).

Examples:
  Skip the job if any host is running it:
    $ baton flock -n /run/lock/backup rsync -a src/ dst/
  Wait up to 30 seconds, at a given broker:
    $ baton --broker 10.0.0.1 flock -w 30 /srv/data -c 'make | tee log'
  A descriptor cannot be locked. To lock a whole script, start it with:
    )") + self_locking_line +
         "\n";
}

inline constexpr const char* acquire =
    R"(The hold lasts until it is released or its TTL runs out. Nothing stops your
script when it does. A handle starts with the hold's token.

Examples:
  $ handle=$(baton acquire deploy --ttl 5m) || exit
  $ ./deploy --fence "${handle%%-*}"
  $ baton release "$handle")";

inline constexpr const char* renew = R"(It exits 76 if the hold has already ended.

Examples:
  $ baton renew "$handle" --ttl 5m || exit)";

inline constexpr const char* release = R"(It exits 76 if the hold had already ended.

Examples:
  $ baton release "$handle")";

inline constexpr const char* define =
    R"(It replaces the name's whole definition, which is stored, and may change while
the name is in use. Holders keep what they have. It beats a caller's --limit and
--rate. With no option, it lists the definitions.

Examples:
  $ baton define gpus --items 0,1,2,3
  $ baton define api --rate 100/1m --max-waiters 1000
  $ baton define)";

inline constexpr const char* undefine = R"(Waits that relied on the definition end, and exit 64.

Examples:
  $ baton undefine gpus)";

inline constexpr const char* throttle =
    R"(It exits 0 when its turn has come, and holds nothing. The name gives at most N
turns in any span of D, in the order of its queue.

Examples:
  $ baton throttle api 100/1m && curl https://example.com/)";

inline constexpr const char* check = R"(Examples:
  $ baton check "$BATON_LOCK" "$BATON_TOKEN" && mv draft final)";

inline constexpr const char* list =
    R"(On stderr it names the pauses, the holders that are disconnected, silent or
revoked, and nested runs that wait for each other in a cycle.

Examples:
  $ baton list jobs/
  $ baton list --json | jq -r '.[].holders[].label')";

inline constexpr const char* watch =
    R"(The first line is the present state. It runs until it gets a signal or its
output is closed, through restarts and failovers too.

Examples:
  $ baton watch leader
  $ baton watch leader --json | jq --unbuffered -r '.holders[].value')";

inline constexpr const char* status =
    R"(It exits 69 if there is no primary. With --majority, it exits 69 unless most
of the groups have a primary.

Examples:
  $ baton status --broker 10.0.0.1:7411
  $ baton status --majority h1 --majority h2 --majority h3)";

inline constexpr const char* evict =
    R"(The holder loses every lock of its session. Each passes on once the holder has
let go of it, or its lease has ended. It exits 75 if a minimum hold keeps the
lock all the same. To end one hold alone, use revoke.

Examples:
  $ baton evict backup)";

inline constexpr const char* revoke =
    R"(Without a choice, it ends all the name's holds. A holder is told, and its run
exits 76. The lock passes on when it lets go, or else once both the grace and
its present lease have ended. A waiter exits 75.

A detached or minimum hold has nobody to tell. Without --force, revoke says when
that ends, and exits 75. If nothing matches, it exits 76.

Examples:
  Give the command a minute between TERM and KILL:
    $ baton revoke backup --grace 1m
  Free one of several permits:
    $ baton revoke gpus --token 1767225600000123
  Undo a mistyped --min-hold:
    $ baton revoke nightly --force)";

inline constexpr const char* pause =
    R"(Holders keep their locks, and waiters their places. A try is refused as busy.
The pause is stored, and lasts until resume. With no PREFIX, it lists the pauses.

Examples:
  $ baton pause deploy/ --reason 'database upgrade' --wait
  $ baton resume deploy/)";

inline constexpr const char* resume = R"(It exits 1 if PREFIX was not paused, but something else is.

Examples:
  $ baton resume deploy/)";

inline constexpr const char* history =
    R"(A hold appears once it has ended. Entries are oldest first, with times in UTC.
Give --broker all of the group, since each member keeps its own time as primary.
Gaps, and members that did not answer, are named on stderr.

Examples:
  $ baton history nightly --since 12h
  $ baton history --json | jq '.[] | select(.waited_ms > 60000)')";

inline constexpr const char* switchover =
    R"(Holders and waiters notice only a pause. It exits 69 if no standby is in sync.

Examples:
  $ baton switchover --broker 10.0.0.1,10.0.0.2)";

inline constexpr const char* promote = R"(Of the brokers given, it promotes the one with the newest data.

Examples:
  $ baton promote --force --broker 10.0.0.2)";

inline constexpr const char* reconfigure =
    R"(Each member that could take over must be up. Holders keep their locks, and
waiters their places.

Examples:
  $ baton reconfigure --arbiter witness://10.0.0.4:7400
  $ baton reconfigure --alone)";

inline constexpr const char* keygen = R"(It prints the public key, and never replaces a file.

Examples:
  Make a key for a broker and one for a client:
    $ baton keygen broker && baton keygen worker
  Start a broker that admits the client:
    $ echo 'keys = [{name="w", public_key="worker.pub", role="user"}]' >b.toml
    $ batond --config b.toml --key broker.key &
  Connect to it:
    $ baton --key worker.key --broker-key broker.pub run job -- true)";

inline constexpr const char* promotion_risk =
    "A forced promotion overrules the arbiter. If the old primary is still running where this broker cannot "
    "see it, a lock can have two holders. Detached holds that this broker never saw are forgotten, and "
    "tokens "
    "rise only if its wall clock is right. It grants nothing until every lease has run out, by default for "
    "60s.";

inline constexpr const char* global_options =
    "See 'baton --help' for --broker, --json and the other global options.\n\n";

}  // namespace baton::cli::help

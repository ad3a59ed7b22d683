# shellcheck shell=bash
# What the demo's acts stand on: narration, checks, waits and background processes.

declare -A pid_of
acts=0

# Slows the story down for a reader. Nothing depends on it.
beat() {
  if [[ -t 1 ]]; then sleep 0.25; fi
}

act() {
  printf '\n%d. %s\n' $((++acts)) "$1"
  beat
}

say() {
  echo "   $*"
  beat
}

indent() { sed 's/^/      /'; }

fail() {
  echo "   FAILED: $*" >&2
  tail -n 15 -- *.log >&2
  exit 1
}

# expect CLAIM ACTUAL EXPECTED
expect() {
  [[ $2 == "$3" ]] || fail "$1: expected '$3', got '$2'"
  say "ok: $1"
}

# await WHAT COMMAND...: until the command succeeds.
await() {
  local what=$1 deadline=$((SECONDS + 20))
  shift
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || fail "gave up waiting for $what"
    sleep 0.02
  done
}

# start NAME COMMAND...: in a process group of its own, so that clean-up reaches its children.
start() {
  local name=$1
  shift
  setsid "$@" >>"$name.log" 2>&1 </dev/null &
  pid_of[$name]=$!
}

# A zombie has ended too: in a container there may be nobody to collect it.
has_ended() { ! grep -qs '^State:\s*[^Z[:space:]]' "/proc/$1/status"; }

# finish NAME [EXIT_CODE]: waits for it to end, by default with 0.
finish() {
  local status=0
  await "$1 to end" has_ended "${pid_of[$1]}"
  wait "${pid_of[$1]}" || status=$?
  unset "pid_of[$1]"
  ((status == ${2-0})) || fail "$1 exited with $status, not ${2-0}"
}

kill_9() {
  # The redirection hides the shell's own notice of the death.
  { kill -KILL "${pid_of[$1]}" && wait "${pid_of[$1]}"; } 2>/dev/null || true
  unset "pid_of[$1]"
}

clean_up() {
  local pid
  trap '' INT TERM HUP PIPE
  for pid in "${pid_of[@]}"; do kill -KILL -- "-$pid" "$pid" || true; done
  wait
  rm -rf "$stage_directory"
} 2>/dev/null

# Moves into a private directory, which goes with every started process when the script ends.
open_stage() {
  stage_directory=$(mktemp -d -t baton-demo.XXXXXX)
  trap clean_up EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 141' PIPE
  trap 'exit 143' TERM
  cd "$stage_directory" || exit
}

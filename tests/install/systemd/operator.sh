# shellcheck shell=bash disable=SC2034 # The stories use the variables.
# What an operator does and looks at, inside the container.
source scripts/lib/demo/stage.sh

services=(batond batond-witness baton-relay baton-gateway)
first=192.0.2.1 second=192.0.2.2 witness=192.0.2.3:7400
export BATON_BROKER=$first BATON_KEY=/srv/alice.key BATON_BROKER_KEY=/etc/baton/broker.pub

fail() {
  echo "   FAILED: $*" >&2
  tail -n 15 -- *.log >&2
  journalctl --no-pager --lines 30 --unit 'baton*' >&2
  exit 1
}

quietly() { "$@" &>command.log </dev/null || fail "this failed: $*"; }

# as_documented COMMAND: runs a line of docs/install.md, so that the two cannot part. It says yes to apt, and
# has no answer for dpkg.
as_documented() {
  sed 's/  *# .*//' /opt/docs/install.md | grep -xFe "$1" >/dev/null || fail "docs/install.md does not say: $1"
  quietly eval "${1/apt-get/apt-get --yes}"
}

add_addresses() {
  local address
  for address in $first $second "${witness%:*}"; do sudo ip address add "$address/32" dev lo; done
}

# configure CONFIG LINE...: each line replaces the setting of its name, or the comment that shows it.
configure() {
  local line file=/etc/baton/$1.toml
  for line in "${@:2}"; do
    sudo sed -Ei "s|^#?${line%% *} = .*|$line|" "$file"
    grep -qxFe "$line" "$file" || fail "$file does not show the setting in: $line"
  done
}

# give_key NAME: makes a key for a service, as the manual makes the broker's.
give_key() {
  quietly sudo baton keygen "/etc/baton/$1"
  sudo chown baton "/etc/baton/$1.key"
}

# admit NAME ROLE PUBLIC_KEY_FILE
admit() {
  printf '[[keys]]\nname = "%s"\nrole = "%s"\npublic_key = "%s"\n' "$1" "$2" "$(<"$3")" |
    sudo tee -a /etc/baton/batond.toml >/dev/null
}

exit_code() {
  local status=0
  "$@" &>command.log || status=$?
  echo $status
}

prints() { [[ $("${@:2}") == "$1" ]]; }
property() { systemctl show --value --property "$1" "${@:2}" | xargs; }
has_logged() { journalctl "_SYSTEMD_INVOCATION_ID=$(property InvocationID "$1")" | grep -E "$2"; }
running_release() { baton status --json | jq -r '.[0].version'; }
installed_release() { dpkg-query --show --showformat '${Version}' baton; }
enabled_services() { find /etc/systemd/system -type l -name 'baton*' -printf '%f\n' | sort | xargs; }
holder_of() { baton list --json "$1" | jq '.[0].holders[0].token'; }
waiters_for() { baton list --json "$1" | jq '.[0].waiters | length'; }

# shellcheck disable=SC2016 # baton run sets the variable.
new_token() { baton run --timeout 10s probe -c 'echo $BATON_TOKEN'; }
through_relay() { env -u BATON_BROKER -u BATON_KEY -u BATON_BROKER_KEY baton "$@"; }
ask_gateway() { curl -sS --fail-with-body "http://127.0.0.1:7415/v1/$1" --json "$2"; }

# hold_locks [RUNNER]: a command that holds a lock, and a detached hold with a waiter behind it.
hold_locks() {
  rm -f proceed running.token waiter.token
  mkfifo proceed
  # shellcheck disable=SC2016 # baton run sets the variable.
  start holder "$@" baton run running -c 'echo $BATON_TOKEN >running.token && read -r line <proceed'
  handle=$(baton acquire detached --ttl 10m)
  # shellcheck disable=SC2016
  start waiter "$@" baton run detached -c 'echo $BATON_TOKEN >waiter.token'
  await "the holder to start" test -s running.token
  await "the waiter to queue" prints 1 waiters_for detached
  last_token=$(new_token)
}

# expect_locks_kept: ends what hold_locks began.
expect_locks_kept() {
  await "a grant" new_token
  expect "the command still holds its lock" "$(holder_of running)" "$(<running.token)"
  expect "the detached hold is there" "$(holder_of detached)" "${handle%%-*}"
  await "the waiter to be in the queue" prints 1 waiters_for detached
  baton release "$handle"
  finish waiter
  expect "the waiter is served, with a higher token" $(($(<waiter.token) > last_token)) 1
  echo | timeout 10 tee proceed >/dev/null || fail "the command was stopped"
  finish holder
}

primary() { baton status --json | jq -r '.[] | select(.role == "primary") | .address'; }
pair_is_in_sync() { baton status --json | jq -e 'any(.role == "standby" and .in_sync)'; }

# shellcheck shell=bash disable=SC2154 # stage.sh sets pid_of.
# Booting a root under systemd-nspawn, on a machine that need not run systemd itself.

control_groups=()

# Left to itself, systemd-nspawn would leave its control groups in ours.
make_control_groups() {
  local controllers path top
  while IFS=: read -r _ controllers path; do
    case $controllers in
      '') top=$(findmnt --noheadings --first-only --output TARGET --types cgroup2) || continue ;;
      name=systemd) top=/sys/fs/cgroup/systemd ;;
      *) continue ;;
    esac
    mkdir "$top$path/baton-test.$$" || die "this machine does not allow a control group, which a container needs"
    control_groups+=("$top$path/baton-test.$$")
  done </proc/self/cgroup
}

remove_control_groups() {
  local group
  for group in "${control_groups[@]}"; do find "$group" -depth -type d -delete; done
  control_groups=()
}

find_init() { init=$(pgrep --parent "${pid_of[container]}" --exact systemd); }

inside() { nsenter --target "$init" --all "$@"; }

has_booted() { find_init && [[ $(inside systemctl is-system-running) =~ running|degraded ]]; }

# boot ROOT: the private /run takes the files that systemd-nspawn would leave in the machine's own.
boot() {
  make_control_groups
  # shellcheck disable=SC2016 # The inner shell expands these.
  start container unshare --mount bash -ec '
    for group in "${@:2}"; do echo $$ >"$group/cgroup.procs"; done
    mount -t tmpfs tmpfs /run
    exec systemd-nspawn --directory "$1" --boot --private-network --register=no --keep-unit --link-journal=no \
      --resolv-conf=off --console=read-only' bash "$1" "${control_groups[@]}"
  await "the container to boot" has_booted
}

# With --keep-unit, systemd-nspawn exits with 133 and leaves the next boot to its caller.
reboot_container() {
  inside systemctl reboot || true # The shutdown may kill it before it has its answer.
  finish container 133
  remove_control_groups
  boot "$1"
}

# play STORY: as alice, with none of this machine's environment.
play() {
  inside systemd-run --quiet --pipe --wait --uid alice --working-directory /srv --property RuntimeMaxSec=10min \
    "/opt/tests/install/systemd/$1" </dev/null 2>&1 | cat &
  wait $! # Unlike a command in the foreground, this gives way to a signal.
}

remove_container() {
  trap '' INT TERM HUP PIPE
  if [[ ${pid_of[container]-} ]]; then
    # The kernel ends all the container's processes with its first one.
    if find_init; then kill -KILL "$init"; else kill -KILL "${pid_of[container]}"; fi 2>/dev/null || true
    wait "${pid_of[container]}" || true
    unset 'pid_of[container]'
  fi
  remove_control_groups || true
}

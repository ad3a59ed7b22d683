# shellcheck shell=bash
# In a container, systemd may skip a protection that it cannot set up. So this asks the kernel what is in force.

status_field() { awk -v "name=$2:" '$1 == name { print $2 }' "/proc/$1/status"; }

# seen_by PID COMMAND...: as root, so that only the sandbox can be what stops it.
seen_by() { sudo nsenter --target "$1" --mount "${@:2}"; }

expect_sandboxed() {
  local pid
  pid=$(property MainPID "$1")
  expect "$1 runs as baton, and can gain no privilege" \
    "$(ps -o user= "$pid") $(status_field "$pid" NoNewPrivs) $((16#$(status_field "$pid" CapBnd)))" "baton 1 0"
  expect "it has more system call filters than the container" \
    $(($(status_field "$pid" Seccomp_filters) > $(status_field 1 Seccomp_filters))) 1
  expect "it cannot see /home, or write to /etc or /var" \
    "$(seen_by "$pid" find /home/alice /etc/baton /var/lib -maxdepth 0 '(' -name alice -o -writable ')' 2>/dev/null)" ""
  expect "it sees its config" "$(seen_by "$pid" ls -d /etc/baton)" /etc/baton
}

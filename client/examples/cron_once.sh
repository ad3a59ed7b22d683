#!/bin/sh
# For every host's crontab: runs the command on one of them. Usage: cron_once.sh COMMAND [ARG...]
exec baton run --nonblock --conflict-exit-code 0 --min-hold 5m cron/nightly -- "$@"

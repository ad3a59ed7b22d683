#!/bin/sh
# For every host's crontab: runs the command until it has succeeded today. Usage: cron_once.sh COMMAND [ARG...]
exec baton run --once-per 1d cron/nightly -- "$@"

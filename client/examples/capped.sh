#!/bin/sh
# Runs the command once fewer than two others are running, on any host. Usage: capped.sh COMMAND [ARG...]
exec baton run --limit 2 encoders -- "$@"

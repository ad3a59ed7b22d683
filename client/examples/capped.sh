#!/bin/sh
# Runs the command once one of the encoders is free, on any host. Usage: capped.sh COMMAND [ARG...]
exec baton run --permits 1 encoders -- "$@"

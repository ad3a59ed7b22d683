#!/bin/sh
# Sets a balance, unless a later holder of the lock has written.
# Usage: baton run account/1 -- fenced_write.sh DATABASE BALANCE
set -eu
database=$1
balance=$(printf %d "$2")
token=$(printf %d "$BATON_TOKEN")

changed=$(sqlite3 -cmd '.timeout 5000' "$database" "
  CREATE TABLE IF NOT EXISTS accounts (id INTEGER PRIMARY KEY, balance INTEGER, fence INTEGER NOT NULL);
  INSERT INTO accounts VALUES (1, $balance, $token)
    ON CONFLICT (id) DO UPDATE SET balance = excluded.balance, fence = excluded.fence
    WHERE fence <= excluded.fence;
  SELECT changes();")
if [ "$changed" = 0 ]; then
  echo "token $token is stale: a later holder has written" >&2
  exit 1
fi

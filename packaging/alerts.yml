# Example Prometheus alerts. They take each group of brokers to be one scrape job.
groups:
  - name: baton
    rules:
      - alert: BatonNoPrimary
        expr: max by (job) (baton_primary * baton_ready) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No broker of {{ $labels.job }} can grant locks. Run baton status.

      - alert: BatonBrokerDown
        expr: up{job=~"baton.*"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: BatonNoStandby
        expr: max by (job) (baton_in_sync) == 0 and on (job) baton_peer_up
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No standby of {{ $labels.job }} could take over. Run baton status.

      - alert: BatonArbiterUnusable
        expr: baton_arbiter_works == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot write to its arbiter, so no failover can happen. Run baton status."

      - alert: BatonNeedsAttention
        expr: baton_notes > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} reports a problem, such as a full disk or a lost arbiter. Run baton status."

      - alert: BatonFailovers
        expr: sum by (job) (increase(baton_failovers_total[30m])) > 2.5
        labels: {severity: warning}
        annotations:
          summary: The primary of {{ $labels.job }} keeps changing. Look at its network and disks.

      - alert: BatonLongWait
        expr: baton_longest_wait_seconds > 900
        labels: {severity: warning}
        annotations:
          summary: A client of {{ $labels.instance }} has waited for over 15 minutes. The dashboard shows for whom.

      - alert: BatonLongPause
        expr: baton_longest_pause_seconds > 3600
        labels: {severity: warning}
        annotations:
          summary: Locks of {{ $labels.job }} have been paused for over an hour. The dashboard shows by whom, and why.

      - alert: BatonHoldersLost
        expr: increase(baton_expiries_total{kind="session"}[10m]) > 5
        labels: {severity: warning}
        annotations:
          summary: Clients of {{ $labels.instance }} keep dying or stalling while they hold locks.

      - alert: BatonDeadlock
        expr: increase(baton_deadlocks_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} broke a deadlock. The dashboard and the log show the cycle."

      - alert: BatonRelayCutOff
        expr: baton_relay_ready == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The relay {{ $labels.instance }} reaches no primary. Its /readyz and its log say why.

rule_files: [../../packaging/alerts.yml]
tests:
  - name: a healthy pair and a lone broker raise nothing
    interval: 1m
    input_series:
      - {series: 'baton_primary{job="baton", instance="a"}', values: 1x20}
      - {series: 'baton_primary{job="baton", instance="b"}', values: 0x20}
      - {series: 'baton_ready{job="baton", instance="a"}', values: 1x20}
      - {series: 'baton_ready{job="baton", instance="b"}', values: 1x20}
      - {series: 'baton_in_sync{job="baton", instance="a"}', values: 0x20}
      - {series: 'baton_in_sync{job="baton", instance="b"}', values: 1x20}
      - {series: 'baton_peer_up{job="baton", instance="a", peer="b"}', values: 1x20}
      - {series: 'baton_failovers_total{job="baton", instance="a"}', values: 0x5 1x14}
      - {series: 'baton_in_sync{job="baton-lone", instance="c"}', values: 0x20}
      - {series: 'baton_longest_wait_seconds{job="baton-lone", instance="c"}', values: 60x20}
      - {series: 'baton_longest_pause_seconds{job="baton-lone", instance="c"}', values: 0+60x20}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 20m, exp_samples: []}

  - name: a group in trouble raises everything
    interval: 1m
    input_series:
      - {series: 'up{job="baton", instance="b"}', values: 0x20}
      - {series: 'baton_primary{job="baton", instance="a"}', values: 1x20}
      - {series: 'baton_ready{job="baton", instance="a"}', values: 0x20}
      - {series: 'baton_in_sync{job="baton", instance="a"}', values: 0x20}
      - {series: 'baton_peer_up{job="baton", instance="a", peer="b"}', values: 0x20}
      - {series: 'baton_notes{job="baton", instance="a"}', values: 1x20}
      - {series: 'baton_failovers_total{job="baton", instance="a"}', values: 0x5 1x4 2x4 3x4}
      - {series: 'baton_longest_wait_seconds{job="baton", instance="a"}', values: 0+60x20}
      - {series: 'baton_longest_pause_seconds{job="baton", instance="a"}', values: 3000+60x20}
      - {series: 'baton_expiries_total{job="baton", instance="a", kind="session"}', values: 0+1x20}
      - {series: 'baton_deadlocks_total{job="baton", instance="a"}', values: 0x15 1x4}
      - {series: 'baton_relay_ready{job="baton-relay", instance="r"}', values: 0x20}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="BatonNoPrimary"}', value: 1}
          - {labels: '{alertname="BatonBrokerDown"}', value: 1}
          - {labels: '{alertname="BatonNoStandby"}', value: 1}
          - {labels: '{alertname="BatonNeedsAttention"}', value: 1}
          - {labels: '{alertname="BatonFailovers"}', value: 1}
          - {labels: '{alertname="BatonLongWait"}', value: 1}
          - {labels: '{alertname="BatonLongPause"}', value: 1}
          - {labels: '{alertname="BatonHoldersLost"}', value: 1}
          - {labels: '{alertname="BatonDeadlock"}', value: 1}
          - {labels: '{alertname="BatonRelayCutOff"}', value: 1}

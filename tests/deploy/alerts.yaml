# promtool's tests of the alert rules. Each asks which alerts fire at a time, so one too many fails it as well.
rule_files: [../../helm/remuda/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a busy cluster with a few failures is quiet
    interval: 1m
    input_series:
      - {series: 'remuda_hosts_ready{job="remuda-gateway-ops"}', values: 2x90}
      - {series: 'up{job="remuda-host-ops"}', values: 1x90}
      - {series: 'up{job="other"}', values: 0x90}
      - {series: 'remuda_postgres_up{job="remuda-host-ops"}', values: 1x90}
      - {series: 'remuda_redis_up{job="remuda-host-ops"}', values: 1x90}
      - {series: 'remuda_call_seconds_count{job="remuda-gateway-ops",outcome="ok"}', values: 0+100x90}
      - {series: 'remuda_call_seconds_count{job="remuda-gateway-ops",outcome="refused"}', values: 0+100x90}
      - {series: 'remuda_call_seconds_count{job="remuda-gateway-ops",outcome="error"}', values: 0+1x90}
      - {series: 'remuda_model_calls_total{job="remuda-host-ops",outcome="ok"}', values: 0+100x90}
      - {series: 'remuda_model_calls_total{job="remuda-host-ops",outcome="failed"}', values: 0+10x90}
      - {series: 'remuda_commit_seconds_bucket{job="remuda-host-ops",le="0.25"}', values: 0+999x90}
      - {series: 'remuda_commit_seconds_bucket{job="remuda-host-ops",le="1"}', values: 0+1000x90}
      - {series: 'remuda_commit_seconds_bucket{job="remuda-host-ops",le="+Inf"}', values: 0+1000x90}
      - {series: 'remuda_blob_errors_total{job="remuda-host-ops"}', values: 0x14 3x75}
      - {series: 'remuda_nodes_given_up_total{job="remuda-host-ops"}', values: 0x9 1x4 2x75}
      - {series: 'remuda_sandbox_failures_total{job="remuda-host-ops"}', values: 0x90}
      - {series: 'remuda_turns_waiting{job="remuda-host-ops"}', values: 0x9 5x10 0x70}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 90m
        exp_samples: []

  - name: the hosts go, and then the gateways
    interval: 1m
    input_series:
      - {series: 'remuda_hosts_ready{job="remuda-gateway-ops"}', values: 2x4 0x5 stale}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="RemudaNoHost"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="RemudaNoGateway"}', value: 1}

  - name: a node loses its stores, and another its scrapes
    interval: 1m
    input_series:
      - {series: 'remuda_hosts_ready{job="remuda-gateway-ops"}', values: 2x90}
      - {series: 'remuda_postgres_up{job="remuda-host-ops"}', values: 1 0x20}
      - {series: 'remuda_redis_up{job="remuda-host-ops"}', values: 1 0x20}
      - {series: 'up{job="remuda-gateway-ops"}', values: 1 0x20}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="RemudaPostgresDown"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 7m
        exp_samples:
          - {labels: '{alertname="RemudaPostgresDown"}', value: 1}
          - {labels: '{alertname="RemudaRedisDown"}', value: 1}
          - {labels: '{alertname="RemudaNodeDown"}', value: 1}

  - name: the blob store keeps failing
    interval: 1m
    input_series:
      - {series: 'remuda_hosts_ready{job="remuda-gateway-ops"}', values: 2x90}
      - {series: 'remuda_blob_errors_total{job="remuda-host-ops"}', values: 0+5x10 50x20}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="RemudaBlobStoreFailing"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: []

  - name: one sandbox that cannot start is enough
    interval: 1m
    input_series:
      - {series: 'remuda_hosts_ready{job="remuda-gateway-ops"}', values: 2x90}
      - {series: 'remuda_sandbox_failures_total{job="remuda-host-ops"}', values: 0x4 1x40}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="RemudaSandboxFailing"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples: []

  - name: calls and model calls fail
    interval: 1m
    input_series:
      - {series: 'remuda_hosts_ready{job="remuda-gateway-ops"}', values: 2x90}
      - {series: 'remuda_call_seconds_count{job="remuda-gateway-ops",outcome="ok"}', values: 0+90x30}
      - {series: 'remuda_call_seconds_count{job="remuda-gateway-ops",outcome="unavailable"}', values: 0+10x30}
      - {series: 'remuda_model_calls_total{job="remuda-host-ops",outcome="ok"}', values: 0+6x30}
      - {series: 'remuda_model_calls_total{job="remuda-host-ops",outcome="failed"}', values: 0+4x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="RemudaCallsFailing"}', value: 1}
          - {labels: '{alertname="RemudaModelFailing"}', value: 1}

  - name: commits are slow and turns wait
    interval: 1m
    input_series:
      - {series: 'remuda_hosts_ready{job="remuda-gateway-ops"}', values: 2x90}
      - {series: 'remuda_commit_seconds_bucket{job="remuda-host-ops",le="0.25"}', values: 0+90x30}
      - {series: 'remuda_commit_seconds_bucket{job="remuda-host-ops",le="1"}', values: 0+100x30}
      - {series: 'remuda_commit_seconds_bucket{job="remuda-host-ops",le="+Inf"}', values: 0+100x30}
      - {series: 'remuda_turns_waiting{job="remuda-host-ops"}', values: 3x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="RemudaCommitsSlow"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="RemudaCommitsSlow"}', value: 1}
          - {labels: '{alertname="RemudaTurnsWaiting"}', value: 1}

  - name: a third host is lost within half an hour
    interval: 1m
    input_series:
      - {series: 'remuda_hosts_ready{job="remuda-gateway-ops"}', values: 2x90}
      - {series: 'remuda_nodes_given_up_total{job="remuda-host-ops"}', values: 0x9 1x4 2x4 3x60}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 19m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 21m
        exp_samples:
          - {labels: '{alertname="RemudaHostsLost"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples: []

  - name: an upgrade is stuck
    interval: 1m
    input_series:
      - {series: 'remuda_hosts_ready{job="remuda-gateway-ops"}', values: 2x90}
      - {series: 'remuda_build_info{job="remuda-gateway-ops",version="1.0.0"}', values: 1x90}
      - {series: 'remuda_build_info{job="remuda-host-ops",version="1.1.0"}', values: 1x90}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="RemudaVersionsMixed"}', value: 1}

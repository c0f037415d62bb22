# Rules for any Prometheus whose jobs for Remuda have names that start with "remuda".
# docs/operating.md says what to do for each.
groups:
  - name: remuda
    rules:
      - alert: RemudaNoGateway
        expr: absent(remuda_hosts_ready{job=~"remuda.*"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No gateway reports metrics.
      - alert: RemudaNoHost
        expr: max(remuda_hosts_ready{job=~"remuda.*"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No host node is ready, so no turn runs.
      - alert: RemudaNodeDown
        expr: up{job=~"remuda.*"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."
      - alert: RemudaPostgresDown
        expr: remuda_postgres_up{job=~"remuda.*"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach Postgres."
      - alert: RemudaRedisDown
        expr: remuda_redis_up{job=~"remuda.*"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot reach Redis."
      - alert: RemudaBlobStoreFailing
        expr: sum(rate(remuda_blob_errors_total{job=~"remuda.*"}[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The blob store fails, so turns that change files wait.
      - alert: RemudaSandboxFailing
        expr: increase(remuda_sandbox_failures_total{job=~"remuda.*"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot start sandboxes."
      - alert: RemudaCallsFailing
        expr: |-
          sum(rate(remuda_call_seconds_count{job=~"remuda.*",outcome=~"unavailable|error"}[5m]))
            / sum(rate(remuda_call_seconds_count{job=~"remuda.*"}[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls fail."
      - alert: RemudaModelFailing
        expr: |-
          sum(rate(remuda_model_calls_total{job=~"remuda.*",outcome="failed"}[5m]))
            / sum(rate(remuda_model_calls_total{job=~"remuda.*"}[5m])) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of model calls fail."
      - alert: RemudaCommitsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(remuda_commit_seconds_bucket{job=~"remuda.*"}[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One commit in a hundred takes over 250 ms.
      - alert: RemudaTurnsWaiting
        expr: sum(remuda_turns_waiting{job=~"remuda.*"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} turns wait for a place."
      - alert: RemudaHostsLost
        expr: sum(increase(remuda_nodes_given_up_total{job=~"remuda.*"}[30m])) > 2.5
        labels: {severity: warning}
        annotations:
          summary: Host nodes keep dying or freezing.
      - alert: RemudaVersionsMixed
        expr: count(count by (version) (remuda_build_info{job=~"remuda.*"})) > 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Nodes have run different versions for an hour.

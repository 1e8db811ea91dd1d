# Prometheus alert rules for `jittop serve`. The first two pass on jittop's own alerts, whose levels are in its configuration.
groups:
  - name: jittop
    rules:
      - alert: JittopCritical
        expr: jittop_alert_firing{severity="critical"} == 1
        annotations:
          summary: "{{ $labels.rule }} in {{ $labels.target }}: {{ $labels.subject }}"
          description: "Run jittop on {{ $labels.instance }} for the evidence and the next step."
      - alert: JittopWarning
        expr: jittop_alert_firing{severity="warning"} == 1
        for: 1m
        annotations:
          summary: "{{ $labels.rule }} in {{ $labels.target }}: {{ $labels.subject }}"
          description: "Run jittop on {{ $labels.instance }} for the evidence and the next step."
      - alert: JitNeverSettles
        expr: avg_over_time(jittop_targets_jit_cpu_ratio[30m]) > 0.5 and jittop_targets_uptime_seconds > 3600
        labels:
          severity: warning
        annotations:
          summary: "The compiler of {{ $labels.target }} still takes {{ $value | humanizePercentage }} of a core"
      - alert: JitCeilingHit
        expr: increase(jittop_ceilings_hits_total[15m]) > 0
        labels:
          severity: info
        annotations:
          summary: "A compile in {{ $labels.target }} hit the ceiling on {{ $labels.pattern }}, and runs as slower code"
      # The second half is for a JVM whose first event came before its first scrape.
      - alert: JitCompileStopped
        expr: >-
          increase(jittop_guard_events_total{event=~"stopped|would-stop"}[15m]) > 0
          or (jittop_guard_events_total{event=~"stopped|would-stop"} > 0
          unless last_over_time(jittop_guard_events_total[1h] offset 15m))
        labels:
          severity: info
        annotations:
          summary: "The guard reports a runaway compile in {{ $labels.target }}: {{ $labels.event }}"
          description: "Run jittop on {{ $labels.instance }} and press E for the method."
      - alert: JitGuardFailed
        expr: >-
          increase(jittop_guard_events_total{event=~"unheeded|refused"}[15m]) > 0
          or (jittop_guard_events_total{event=~"unheeded|refused"} > 0
          unless last_over_time(jittop_guard_events_total[1h] offset 15m))
        labels:
          severity: warning
        annotations:
          summary: "The guard could not protect {{ $labels.target }}: {{ $labels.event }}"
          description: "The guard's log on {{ $labels.instance }} has the reason."
      - alert: JittopCannotRead
        expr: jittop_pane_up == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "jittop cannot read {{ $labels.pane }} of {{ $labels.target }}"

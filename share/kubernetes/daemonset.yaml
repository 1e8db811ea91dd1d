# One jittop on each node. It lists the node's JVMs, reads their memory and guards them, and never attaches.
# This has not been run on a cluster. kubernetes.md, in the manual, says how to make the image and the two secrets.
apiVersion: v1
kind: Namespace
metadata:
  name: jittop
  labels:
    # The stricter levels forbid hostPID and SYS_PTRACE. The pod itself is not privileged.
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: jittop
  namespace: jittop
  labels: {app.kubernetes.io/name: jittop}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: jittop}
  template:
    metadata:
      labels: {app.kubernetes.io/name: jittop}
    spec:
      # /proc then shows the other pods' processes, and through them their files and cgroups.
      hostPID: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector: {kubernetes.io/os: linux}
      containers:
        - name: jittop
          image: jittop:0.2.0 # put your registry in front
          args:
            - serve
            - --guard # a stop can crash a JVM, though rarely; add --dry-run to see first what it would do
            - --no-attach
            - --listen=0.0.0.0:7878 # '--listen=[::]:7878' where pods have IPv6 addresses
            - --cert=/etc/jittop/tls/tls.crt
            - --key=/etc/jittop/tls/tls.key
            - --token-file=/etc/jittop/tokens/token
            - --read-token-file=/etc/jittop/tokens/read-token
          env:
            - {name: XDG_STATE_HOME, value: /var/lib}
          ports:
            - {name: jittop, containerPort: 7878}
          readinessProbe:
            tcpSocket: {port: jittop}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            # No limit on CPU: a throttled guard is late, and may be holding a JVM's thread.
            limits: {memory: 256Mi}
          securityContext:
            # Kubernetes gives added capabilities to root alone.
            runAsUser: 0
            runAsGroup: 0
            privileged: false
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
            # AppArmor's default profile reaches the containers that have it too. For JVMs in privileged pods or on
            # the node itself, add  appArmorProfile: {type: Unconfined}
            capabilities:
              drop: [ALL]
              add:
                - SYS_PTRACE # another process's memory and root, and the one write of a stop
                - DAC_READ_SEARCH # /proc/PID/mem and hsperfdata, which only the JVM's user may open
          volumeMounts:
            - {name: tokens, mountPath: /etc/jittop/tokens, readOnly: true}
            - {name: tls, mountPath: /etc/jittop/tls, readOnly: true}
            - {name: state, mountPath: /var/lib/jittop}
      volumes:
        - name: tokens
          secret: {secretName: jittop-tokens, defaultMode: 0400}
        - name: tls
          secret: {secretName: jittop-tls, defaultMode: 0400}
        # What the guard remembers. To keep it when this pod is replaced, use
        # hostPath: {path: /var/lib/jittop, type: DirectoryOrCreate}
        - name: state
          emptyDir: {sizeLimit: 64Mi}

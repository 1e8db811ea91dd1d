# jittop beside one JVM, with no capability: it shares the pod's processes and has the JVM's user and group.
# This has not been run on a cluster. kubernetes.md, in the manual, says how to make the image and the secret.
apiVersion: v1
kind: Pod
metadata:
  name: shop
spec:
  shareProcessNamespace: true
  securityContext:
    runAsUser: 1000
    runAsGroup: 1000
    runAsNonRoot: true
    fsGroup: 1000
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: shop
      image: shop # your application
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
    - name: jittop
      image: jittop:0.2.0 # put your registry in front
      # It listens on the pod's loopback, which `kubectl port-forward` reaches.
      args:
        - serve
        - name:shop # part of the JVM's main class or jar
        - --allow-changes
        - --token-file=/etc/jittop/tokens/token
      env:
        - {name: XDG_STATE_HOME, value: /var/lib}
      resources:
        requests: {cpu: 10m, memory: 32Mi}
        limits: {memory: 128Mi}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: jittop-tokens, mountPath: /etc/jittop/tokens, readOnly: true}
        - {name: jittop-state, mountPath: /var/lib/jittop}
  volumes:
    - name: jittop-tokens
      secret: {secretName: jittop-tokens, defaultMode: 0440}
    - name: jittop-state
      emptyDir: {sizeLimit: 64Mi}

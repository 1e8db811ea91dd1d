# Lets the DaemonSet attach: for ceilings, the guard's included, and for the panes that need the attach socket.
# This has not been run on a cluster.
#   kubectl -n jittop patch daemonset jittop --patch-file attach.patch.yaml
spec:
  template:
    spec:
      containers:
        - name: jittop
          args:
            - serve
            - --guard
            - --allow-changes
            - --listen=0.0.0.0:7878
            - --cert=/etc/jittop/tls/tls.crt
            - --key=/etc/jittop/tls/tls.key
            - --token-file=/etc/jittop/tokens/token
            - --read-token-file=/etc/jittop/tokens/read-token
          securityContext:
            capabilities:
              add:
                - SYS_PTRACE
                - DAC_OVERRIDE # in place of DAC_READ_SEARCH, to write in the JVM's folders too
                - KILL # the signal that opens the attach socket
                - CHOWN # jittop's files in the JVM's /tmp must belong to the JVM's user
                - FOWNER # to remove them, where that /tmp is sticky and not root's
                - SETUID # a JVM in a user namespace answers only its own user
                - SETGID # and group

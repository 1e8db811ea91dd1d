#!/bin/bash
# Runs inside the guest, with a serial port as its input and output. It runs each command that it reads, and answers
# with the status, the output and the errors. A zero byte ends each of those.
stty raw -echo
printf 'ready\0'
# From a terminal, `read` would change the terminal's modes.
cat | while IFS= read -r -d '' command; do
    (eval "$command") </dev/null >/run/agent.out 2>/run/agent.err
    printf '%s\0%s\0%s\0' "$?" "$(</run/agent.out)" "$(</run/agent.err)"
done

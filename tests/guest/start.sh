#!/bin/bash
# A start script that spawns its command, and does not become it.
"$@"
exit

#!/bin/bash
# with-input.sh FIFO COMMAND...: becomes the command, with an input that stays open between writers.
exec "${@:2}" <>"$1"

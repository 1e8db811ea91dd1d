/* Follows the log that a running engine writes its traces to, from its start. */
#pragma once

#include "core/runtime/context.h"
#include "core/runtime/truffle/log.h"

typedef struct {
    const JtContext *context;
    JtTruffleLog *log;
    const char *path; /* as in JtTruffleLaunch */
    JtTail *lines;    /* NULL until the file is there */
    bool is_current;  /* what was written before jittop looked has been read */
} JtLogFollower;

/* Puts what is new in the merger. The first three members are the caller's to set, and the follower borrows them. */
void jt_log_follower_read(JtLogFollower *follower);
void jt_log_follower_clear(JtLogFollower *follower);

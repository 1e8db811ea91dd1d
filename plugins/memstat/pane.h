/* The memstat pane's columns. */
#pragma once

enum {
    JT_MEMSTAT_PEAK,
    JT_MEMSTAT_LAST,
    JT_MEMSTAT_NODES,
    JT_MEMSTAT_COMPILER,
    JT_MEMSTAT_RESULT,
    JT_MEMSTAT_COUNT,
    JT_MEMSTAT_HITS,
    JT_MEMSTAT_LIMIT,
    JT_MEMSTAT_CEILING,
    JT_MEMSTAT_NODE_CEILING,
    JT_MEMSTAT_ESTIMATED,
    JT_MEMSTAT_KNOB,
    JT_MEMSTAT_METHOD,
};

/* The `compiler` of a row that stands for a program's own jobs. */
#define JT_JOB_COMPILER "job"

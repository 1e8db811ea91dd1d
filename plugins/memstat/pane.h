/* The memstat pane's columns. */
#pragma once

enum { PEAK, LAST, NODES, COMPILER, RESULT, COUNT, HITS, LIMIT, CEILING, NODE_CEILING, ESTIMATED, KNOB, METHOD };

/* The `compiler` of a row that stands for a program's own jobs. */
#define JT_JOB_COMPILER "job"

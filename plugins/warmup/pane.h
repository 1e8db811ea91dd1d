/* The warmup pane's columns. */
#pragma once

enum {
    JT_WARMUP_FROM,
    JT_WARMUP_RATE,
    JT_WARMUP_COMPILES,
    JT_WARMUP_GUEST_COMPILES,
    JT_WARMUP_COMPILE_TIME,
    JT_WARMUP_INTERPRETED,
    JT_WARMUP_SAMPLES,
    JT_WARMUP_VERDICT,
    JT_WARMUP_SECONDS,
    JT_WARMUP_RUN,
    JT_WARMUP_WINDOW,
};

#define JT_WARMUP_WINDOWS 60
/* A verdict looks this far back, and needs half of it. */
#define JT_WARMUP_JUDGED_SECONDS 10
#define JT_WARMUP_ENOUGH_SAMPLES 20

/* The values of `verdict`. With all but the first, the compiler has gone quiet. */
#define JT_WARMUP_WARMING "warming"
#define JT_WARMUP_CONVERGED "converged" /* no sample speaks against it, though there may be none */
#define JT_WARMUP_STALLED "stalled"     /* hot code is interpreted */
#define JT_WARMUP_QUIET "quiet"         /* the samples are mostly interpreted, but too few to call that code hot */

/* The rate of a counter: quick to follow a busy one, and steady for one that moves rarely. */
#pragma once

#define JT_RATE_POINTS 48

/* Starts zeroed. */
typedef struct {
    int count;
    struct {
        double seconds, value;
    } points[JT_RATE_POINTS];
} JtRate;

/* Per second, over the shortest recent span of two seconds or more that holds ten steps, but over `window` seconds
 * at most. NAN at the first look, and again after the counter has gone back. */
double jt_rate_update(JtRate *rate, double seconds, double value, double window);

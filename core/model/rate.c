#include "core/model/rate.h"

#include <math.h>
#include <string.h>

#define ENOUGH_SECONDS 2
#define ENOUGH_STEPS 10

double jt_rate_update(JtRate *rate, double seconds, double value, double window)
{
    if (rate->count && !(value >= rate->points[rate->count - 1].value))
        rate->count = 0;
    double result = NAN;
    for (int i = rate->count - 1; i >= 0; i--) {
        double span = seconds - rate->points[i].seconds;
        double steps = value - rate->points[i].value;
        if (span > window && !isnan(result))
            break;
        result = span > 0 ? steps / span : NAN;
        if (span >= ENOUGH_SECONDS && steps >= ENOUGH_STEPS)
            break;
    }
    if (!rate->count || seconds - rate->points[rate->count - 1].seconds >= window / (JT_RATE_POINTS - 1)) {
        if (rate->count == JT_RATE_POINTS) {
            rate->count--;
            memmove(rate->points, rate->points + 1, rate->count * sizeof *rate->points);
        }
        rate->points[rate->count].seconds = seconds;
        rate->points[rate->count].value = value;
        rate->count++;
    }
    return result;
}

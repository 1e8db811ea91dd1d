/* The figures over time of the recordings that a command names. */
#pragma once

#include "tui/cli/app.h"
#include "tui/report/trend.h"

/* Reads every sample of each recording among the app's targets, and says if one is damaged. */
void jt_read_recorded_trends(const JtApp *app, JtTrends *trends);

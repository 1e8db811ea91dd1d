/* The memstat pane's rows for a program's own jobs. */
#pragma once

#include "core/runtime/answers.h"

/* A row for each name among them. The program keeps the peaks itself. */
void jt_memstat_add_jobs(JtTable *table, const JtJobs *jobs);

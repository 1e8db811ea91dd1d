/* What a report may hold of a target. Every format is made from this, and from nothing else. */
#pragma once

#include "core/model/snapshot.h"

/* The JtSchemas of the panes that a report can hold. None of them shows a command line, a flag or the environment. */
GPtrArray *jt_report_schemas(void);

/* A copy with only those panes, no child table, and every text as jt_redact_text leaves it. */
JtSnapshot *jt_redact_snapshot(const JtSnapshot *snapshot);

/* A copy in which no URL has a user, a password, parameters or a query. NULL for NULL. */
char *jt_redact_text(const char *text);

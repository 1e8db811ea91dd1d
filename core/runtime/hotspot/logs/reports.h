/* What a JVM writes about one moment: a crash log, a thread dump, or a warning. The compiles around it read as a log's
 * do, but do not show what it is about. */
#pragma once

/* If the line begins such a report, a static sentence on it. Otherwise NULL. */
const char *jt_report_line_caveat(const char *line);

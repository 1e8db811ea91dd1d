/* Files that a JVM writes about one moment: crash logs and thread dumps. Their compiles read as a log's do, but what
 * they are about is not in those. */
#pragma once

/* If the line begins such a file, a static sentence on what jittop leaves out of it. Otherwise NULL. */
const char *jt_report_line_caveat(const char *line);

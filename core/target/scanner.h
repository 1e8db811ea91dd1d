/* A thread that keeps looking for new targets on this host. */
#pragma once

#include "core/target/target.h"

typedef struct JtScanner JtScanner;

/* It writes to the eventfd `wake` after its first scan, and when it has found something. */
JtScanner *jt_scanner_new(const JtSettings *settings, int wake);
void jt_scanner_free(JtScanner *scanner);

/* The next new target, or NULL. */
JtTarget *jt_scanner_take(JtScanner *scanner);
bool jt_scanner_has_scanned(const JtScanner *scanner);
/* See jt_discovery_left_out. */
guint jt_scanner_left_out(const JtScanner *scanner);

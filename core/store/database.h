/* What writing and reading a recording share: its version, and SQLite behind a few calls. */
#pragma once

#include <glib.h>
#include <sqlite3.h>
#include <stdbool.h>

#define JT_RECORDING_VERSION 2
#define JT_RECORDING_APPLICATION_ID 0x4A495454 /* "JITT" */

/* How much a sample holds. */
typedef enum { JT_ONLY_ENDINGS, JT_SOME_PANES, JT_ALL_PANES } JtFullness;

/* After the first failure every call does nothing, so that a caller checks once. */
typedef struct {
    sqlite3 *handle;
    GHashTable *statements; /* by the address of their text */
    int failure;            /* SQLite's code, or 0 */
    int system_error;
} JtDatabase;

void jt_database_open(JtDatabase *database, const char *path);
/* Only to be read. The bytes must outlive it. */
void jt_database_open_bytes(JtDatabase *database, GBytes *bytes);
void jt_database_close(JtDatabase *database);
void jt_database_script(JtDatabase *database, const char *sql);
/* Prepares a literal statement and binds its arguments: `i` takes a gint64, `t` text, and `b` a GBytes. */
sqlite3_stmt *jt_database_query(JtDatabase *database, const char *sql, const char *types, ...);
/* Whether there is another row. */
bool jt_database_next(JtDatabase *database, sqlite3_stmt *statement);
/* Runs a query to its end, and returns the first value of its first row, or 0. */
gint64 jt_database_finish(JtDatabase *database, sqlite3_stmt *statement);
#define jt_database_run(database, ...) jt_database_finish(database, jt_database_query(database, __VA_ARGS__))
/* Never NULL. */
const char *jt_database_text(sqlite3_stmt *statement, int column);
/* Commits, or after a failure rolls back. Returns that failure, and forgets it. */
int jt_database_end(JtDatabase *database);

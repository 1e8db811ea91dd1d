/* What every command starts from: its arguments, the common options and the configuration. */
#pragma once

#include "core/collect/settings.h"
#include "tui/console/keys.h"
#include "tui/process/say.h"

enum { JT_EXIT_OK, JT_EXIT_FAILED, JT_EXIT_USAGE, JT_EXIT_ALERT };

typedef enum { JT_FORMAT_TEXT, JT_FORMAT_JSON, JT_FORMAT_CSV, JT_FORMAT_MARKDOWN, JT_FORMAT_HTML, JT_FORMATS } JtFormat;

extern const char *const jt_format_names[JT_FORMATS];

typedef struct {
    JtSettings *settings;
    JtKeys *keys;
    JtFormat format;
    bool token_given; /* by --token-file rather than by the configuration */
    char **arguments; /* what is left after the command and the options; ends with NULL */
    int count;
    char **program; /* what follows `--`, for a command that takes a program; otherwise NULL */
    int status;     /* for a command that succeeds with something other than JT_EXIT_OK */
} JtApp;

typedef struct {
    const char *name; /* NULL for the console */
    const char *usage;
    const char *summary;
    const GOptionEntry *options; /* or NULL */
    bool (*run)(JtApp *app, GError **error);
    const char *verbs;  /* the words that can come first, parted by blanks; or NULL */
    bool takes_program; /* which it runs whatever becomes of jittop */
    bool prints_pages;  /* it has Markdown and HTML in place of CSV */
} JtCommand;

bool jt_command_has_format(const JtCommand *command, JtFormat format);

extern const JtCommand jt_console_command;
extern const JtCommand jt_list_command;
extern const JtCommand jt_snapshot_command;
extern const JtCommand jt_check_command;
extern const JtCommand jt_report_command;
extern const JtCommand jt_stacks_command;
extern const JtCommand jt_stop_command;
extern const JtCommand jt_ceiling_command;
extern const JtCommand jt_knob_command;
extern const JtCommand jt_guard_command;
extern const JtCommand jt_serve_command;
extern const JtCommand jt_record_command;
extern const JtCommand jt_diff_command;
extern const JtCommand jt_demo_command;

/* Prints what an action did, and its notes. */
void jt_say_outcome(const JtOutcome *outcome, const JtIdentity *identity);
/* Says how many samples a recorder has lost, if any. */
void jt_say_lost_samples(gint64 lost);

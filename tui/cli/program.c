#include "tui/cli/program.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum { NOT_EXECUTABLE = 126, NOT_FOUND = 127 };

bool jt_program_run(JtApp *app)
{
    execvp(app->program[0], app->program);
    int number = errno;
    jt_say("cannot run %s: %s", app->program[0], g_strerror(number));
    app->status = number == ENOENT ? NOT_FOUND : NOT_EXECUTABLE;
    return true;
}

void jt_program_say_unguarded(const JtApp *app, const GError *cause)
{
    jt_say("%s\n  %s runs with no guard.", cause->message, app->program[0]);
}

bool jt_program_run_unguarded(JtApp *app, const GError *cause)
{
    sighandler_t before = signal(SIGPIPE, SIG_IGN);
    jt_program_say_unguarded(app, cause);
    signal(SIGPIPE, before);
    return jt_program_run(app);
}

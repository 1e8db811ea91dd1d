#include "tui/console/loop.h"

#include "tui/console/draw.h"
#include "tui/console/input.h"
#include "tui/console/terminal.h"
#include "tui/process/notices.h"
#include "tui/process/say.h"
#include "tui/process/signals.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>

/* The clock and "stale for" move even when no worker reports. */
#define IDLE_REDRAW_MS 1100
/* Workers that report at one tick are drawn together. */
#define GATHER_MS 40
#define KEYS_A_DRAWING 64

enum { KEYBOARD, ENDING, SIGNALS, NEWS, SOURCES };

bool jt_console_possible(GError **error)
{
    return isatty(STDOUT_FILENO) ||
           jt_fail(error, JT_ERROR_USAGE,
                   "the console needs a terminal; in a script use `jittop list` or `jittop snapshot TARGET`");
}

static void suspend(JtTerminal *terminal)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    jt_terminal_release(terminal);
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    pthread_sigmask(SIG_UNBLOCK, &stop, NULL); /* stops here */
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
}

static void take_signals(JtConsole *console, JtTerminal *terminal, int signals)
{
    struct signalfd_siginfo info;
    while (read(signals, &info, sizeof info) == sizeof info) {
        if (info.ssi_signo == SIGTSTP)
            suspend(terminal);
        console->redraw = true;
    }
}

/* Returns whether more may be waiting. */
static bool take_input(JtConsole *console, JtTerminal *terminal)
{
    for (int i = 0; i < KEYS_A_DRAWING && !console->quit; i++) {
        JtInput input = jt_terminal_read(terminal);
        if (input.kind == JT_INPUT_NONE)
            return false;
        if (input.kind == JT_INPUT_KEY)
            jt_console_key(console, input.key);
        else if (input.kind == JT_INPUT_WHEEL)
            jt_console_wheel(console, input.key);
        else
            jt_console_click(console, input.x, input.y, input.kind == JT_INPUT_DOUBLE_CLICK);
        jt_console_update(console);
    }
    return true;
}

static void draw(JtConsole *console, JtTerminal *terminal)
{
    if (console->redraw)
        jt_terminal_reset(terminal);
    console->redraw = false;
    JtCanvas *canvas = jt_terminal_new_canvas(terminal);
    JtCursor cursor = jt_console_draw(console, canvas, g_get_real_time());
    jt_terminal_show(terminal, canvas, cursor.x, cursor.y);
}

static void run_loop(JtConsole *console, JtTerminal *terminal, int ending, int signals)
{
    struct pollfd sources[SOURCES] = {
        [KEYBOARD] = {jt_terminal_fd(terminal), POLLIN, 0},
        [ENDING] = {ending, POLLIN, 0},
        [SIGNALS] = {signals, POLLIN, 0},
        [NEWS] = {console->fleet->wake, POLLIN, 0},
    };
    for (bool more_input = false; !console->quit;) {
        eventfd_t news = 0;
        eventfd_read(sources[NEWS].fd, &news);
        jt_console_update(console);
        draw(console, terminal);
        poll(sources, SOURCES, more_input ? 0 : IDLE_REDRAW_MS);
        if (sources[NEWS].revents && console->fleet->members->len > 1)
            poll(sources, NEWS, GATHER_MS);
        /* A terminal can go away without a SIGHUP, when jittop does not lead its session. */
        if (sources[ENDING].revents || sources[KEYBOARD].revents & (POLLHUP | POLLERR | POLLNVAL))
            return;
        take_signals(console, terminal, signals);
        more_input = (more_input || sources[KEYBOARD].revents) && !console->redraw && take_input(console, terminal);
    }
}

/* A change that was confirmed a moment before quitting is seen through, so that what is said of it is true. */
static void finish_changes(JtConsole *console)
{
    JtDeadline deadline = jt_deadline(console->settings->timeout, NULL);
    console->paused = false;
    do
        jt_console_update(console);
    while (console->changed && (console->applying->len || console->changed->snapshot->time < console->changed_at) &&
           console->changed->snapshot->state == JT_TARGET_LIVE && jt_deadline_pause(&deadline));
}

static void say_farewells(const JtConsole *console)
{
    for (guint i = 0; i < console->fleet->members->len; i++) {
        const JtSnapshot *snapshot = ((const JtMember *)console->fleet->members->pdata[i])->snapshot;
        for (int k = 0; snapshot->state == JT_TARGET_LIVE && k < console->pane_count; k++) {
            const JtPlugin *plugin = console->settings->plugins[k];
            const JtTable *pane = jt_snapshot_pane(snapshot, plugin->schema->id);
            g_autofree char *farewell = pane && plugin->farewell ? plugin->farewell(snapshot, pane) : NULL;
            if (farewell)
                jt_say("%s", farewell);
        }
    }
}

bool jt_console_run(const JtSettings *settings, const JtKeys *keys, const JtConsoleStart *start, GError **error)
{
    if (!jt_console_possible(error))
        return false;
    g_auto(JtFd) signals = jt_signals_catch_others((const int[]){SIGWINCH, SIGTSTP, SIGCONT, 0});
    g_auto(JtFd) ending = jt_signals_catch();
    JtTerminal *terminal = jt_terminal_open(error);
    if (!terminal)
        return false;
    jt_notices_hold();
    JtConsole *console = jt_console_new(settings, keys, start->targets, start->pane);
    console->hint = start->hint;
    console->fleet->plan.opening = start->opening;
    run_loop(console, terminal, ending, signals);
    jt_terminal_close(terminal);
    jt_notices_release();
    finish_changes(console);
    if (!start->transient)
        say_farewells(console);
    jt_console_free(console);
    clearerr(stdout); /* a terminal that has gone is no failure of ours */
    return true;
}

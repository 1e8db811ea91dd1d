#include "tui/console/loop.h"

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

typedef struct {
    JtConsole *console;
    JtTerminal *terminal;
    int ending, signals; /* descriptors */
    bool redraw;
    bool quit;
} Loop;

bool jt_console_possible(GError **error)
{
    if (isatty(STDOUT_FILENO))
        return true;
    return jt_fail(error, JT_ERROR_USAGE,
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

static void take_signals(Loop *loop)
{
    struct signalfd_siginfo info;
    while (read(loop->signals, &info, sizeof info) == sizeof info) {
        if (info.ssi_signo == SIGTSTP)
            suspend(loop->terminal);
        loop->redraw = true;
    }
}

static JtConsoleWish pass_on(JtConsole *console, JtInput input)
{
    switch (input.kind) {
    case JT_INPUT_KEY:
        return jt_console_key(console, input.key);
    case JT_INPUT_CLICK:
        return jt_console_click(console, input.x, input.y, JT_SINGLE_CLICK);
    case JT_INPUT_DOUBLE_CLICK:
        return jt_console_click(console, input.x, input.y, JT_DOUBLE_CLICK);
    case JT_INPUT_WHEEL:
        jt_console_wheel(console, input.key);
        break;
    case JT_INPUT_NONE:
        break;
    }
    return JT_CONSOLE_GO_ON;
}

/* Returns whether more may be waiting. */
static bool take_input(Loop *loop)
{
    for (int i = 0; i < KEYS_A_DRAWING && !loop->quit; i++) {
        JtInput input = jt_terminal_read(loop->terminal);
        if (input.kind == JT_INPUT_NONE)
            return false;
        JtConsoleWish wish = pass_on(loop->console, input);
        if (wish == JT_CONSOLE_REDRAW)
            loop->redraw = true;
        else if (wish == JT_CONSOLE_QUIT)
            loop->quit = true;
        jt_console_update(loop->console);
    }
    return true;
}

static void draw(Loop *loop)
{
    if (loop->redraw)
        jt_terminal_reset(loop->terminal);
    loop->redraw = false;
    JtCanvas *canvas = jt_terminal_new_canvas(loop->terminal);
    JtCursor cursor = jt_console_draw(loop->console, canvas, g_get_real_time());
    jt_terminal_show(loop->terminal, canvas, cursor.x, cursor.y);
}

static void run_loop(Loop *loop)
{
    const JtFleet *fleet = jt_console_focus(loop->console)->fleet;
    struct pollfd sources[SOURCES] = {
        [KEYBOARD] = {.fd = jt_terminal_fd(loop->terminal), .events = POLLIN},
        [ENDING] = {.fd = loop->ending, .events = POLLIN},
        [SIGNALS] = {.fd = loop->signals, .events = POLLIN},
        [NEWS] = {.fd = fleet->wake, .events = POLLIN},
    };
    bool more_input = false;
    while (!loop->quit) {
        eventfd_t news = 0;
        eventfd_read(fleet->wake, &news);
        jt_console_update(loop->console);
        draw(loop);
        poll(sources, SOURCES, more_input ? 0 : IDLE_REDRAW_MS);
        if (sources[NEWS].revents && fleet->members->len > 1)
            poll(sources, NEWS, GATHER_MS); /* on all but the news */
        /* A terminal can go away without a SIGHUP, when jittop does not lead its session. */
        bool terminal_gone = sources[KEYBOARD].revents & (POLLHUP | POLLERR | POLLNVAL);
        if (sources[ENDING].revents || terminal_gone)
            return;
        take_signals(loop);
        bool has_input = more_input || sources[KEYBOARD].revents;
        more_input = false;
        if (has_input && !loop->redraw)
            more_input = take_input(loop);
    }
}

static void say_farewells_to(const JtSnapshot *snapshot, const JtPlugin *const *plugins)
{
    for (int i = 0; plugins[i]; i++) {
        const JtTable *pane = jt_snapshot_pane(snapshot, plugins[i]->schema);
        if (!pane || !plugins[i]->editing.farewell)
            continue;
        g_autofree char *farewell = plugins[i]->editing.farewell(snapshot, pane);
        if (farewell)
            jt_say("%s", farewell);
    }
}

static void say_farewells(const JtFleet *fleet)
{
    for (guint i = 0; i < fleet->members->len; i++) {
        const JtMember *member = fleet->members->pdata[i];
        if (member->snapshot->state == JT_TARGET_LIVE)
            say_farewells_to(member->snapshot, fleet->settings->plugins);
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
    JtConsole *console = jt_console_new(settings, keys, start);
    Loop loop = {.console = console, .terminal = terminal, .ending = ending, .signals = signals};
    run_loop(&loop);
    jt_terminal_close(terminal);
    jt_notices_release();
    jt_console_finish_changes(console);
    if (!start->transient)
        say_farewells(jt_console_focus(console)->fleet);
    jt_console_free(console);
    clearerr(stdout); /* a terminal that has gone is no failure of ours */
    return true;
}

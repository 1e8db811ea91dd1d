#include "tui/console/terminal.h"

#include "tui/console/keys.h"
#include "tui/process/memory.h"

#include <curses.h>
#include <langinfo.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>

#define ESCAPE_WAIT_MS 25
#define DOUBLE_CLICK_US 400000
#define LARGEST_SIDE 2000

struct JtTerminal {
    SCREEN *screen;
    FILE *input;
    bool ascii;
    attr_t attributes[JT_STYLE_COUNT];
    short pairs[JT_STYLE_COUNT];
    JtCanvas *shown;
    JtInput last_click;
    gint64 last_click_at;
};

/* What a crash needs to hand the terminal back, made ready while that is still safe. */
static struct {
    struct termios modes;
    char sequence[256];
} rescue;

/* SIGBUS belongs to the reader of probe segments, which aborts on one that is not its own. */
static const int crash_signals[] = {SIGSEGV, SIGABRT, SIGFPE, SIGILL, SIGTRAP};
static struct sigaction former_actions[G_N_ELEMENTS(crash_signals)];

static void rescue_terminal(int number)
{
    tcsetattr(STDOUT_FILENO, TCSANOW, &rescue.modes);
    ssize_t written = write(STDOUT_FILENO, rescue.sequence, strlen(rescue.sequence));
    (void)written;
    jt_memory_exit_if_exhausted(number);
    raise(number);
}

static void catch_crashes(void)
{
    struct sigaction action = {.sa_handler = rescue_terminal, .sa_flags = SA_RESETHAND | SA_NODEFER};
    for (size_t i = 0; i < G_N_ELEMENTS(crash_signals); i++)
        sigaction(crash_signals[i], &action, &former_actions[i]);
}

static void stop_catching_crashes(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(crash_signals); i++)
        sigaction(crash_signals[i], &former_actions[i], NULL);
}

static void prepare_rescue(void)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    g_strlcpy(rescue.sequence, has_mouse() ? "\033[?1006;1000l" : "", sizeof rescue.sequence);
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++) {
        const char *sequence = tigetstr(capabilities[i]);
        if (sequence)
            g_strlcat(rescue.sequence, sequence, sizeof rescue.sequence);
    }
    catch_crashes();
}

static void choose_styles(JtTerminal *terminal)
{
    static const struct {
        attr_t plain, coloured;
        short foreground, background;
    } styles[JT_STYLE_COUNT] = {
        [JT_STYLE_PLAIN] = {A_NORMAL, A_NORMAL, -1, -1},
        [JT_STYLE_DIM] = {A_DIM, A_DIM, -1, -1},
        [JT_STYLE_STRONG] = {A_BOLD, A_BOLD, -1, -1},
        [JT_STYLE_ACCENT] = {A_NORMAL, A_NORMAL, COLOR_CYAN, -1},
        [JT_STYLE_GOOD] = {A_NORMAL, A_NORMAL, COLOR_GREEN, -1},
        [JT_STYLE_WARNING] = {A_BOLD, A_NORMAL, COLOR_YELLOW, -1},
        [JT_STYLE_BAD] = {A_BOLD, A_BOLD, COLOR_RED, -1},
        [JT_STYLE_HEADING] = {A_BOLD | A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_GREEN},
        [JT_STYLE_SELECTED] = {A_REVERSE, A_NORMAL, COLOR_BLACK, COLOR_CYAN},
    };
    const char *no_colour = g_getenv("NO_COLOR");
    bool coloured = !(no_colour && *no_colour) && has_colors() && start_color() == OK && use_default_colors() == OK;
    for (int style = 0; style < JT_STYLE_COUNT; style++) {
        terminal->attributes[style] = coloured ? styles[style].coloured : styles[style].plain;
        if (coloured && styles[style].foreground >= 0 &&
            init_pair((short)style, styles[style].foreground, styles[style].background) == OK)
            terminal->pairs[style] = (short)style;
    }
}

JtTerminal *jt_terminal_open(GError **error)
{
    FILE *input = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!input)
        return jt_fail_null(error, JT_ERROR_FAILED, "the console has no keyboard here; `jittop snapshot` needs none");
    tcgetattr(STDOUT_FILENO, &rescue.modes);
    SCREEN *screen = newterm(NULL, stdout, input);
    if (!screen || !tigetstr("cup")) {
        if (screen)
            endwin();
        if (input != stdin)
            fclose(input);
        const char *type = g_getenv("TERM");
        return jt_fail_null(error, JT_ERROR_FAILED,
                            "cannot draw on a terminal of type '%s'; try TERM=xterm, or `jittop snapshot`",
                            type ? type : "");
    }
    JtTerminal *terminal = g_new0(JtTerminal, 1);
    terminal->screen = screen;
    terminal->input = input;
    terminal->ascii = !g_str_equal(nl_langinfo(CODESET), "UTF-8");
    cbreak();
    noecho();
    nodelay(stdscr, TRUE);
    keypad(stdscr, TRUE);
    typeahead(-1);
    set_escdelay(ESCAPE_WAIT_MS);
    mouseinterval(0);
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    choose_styles(terminal);
    prepare_rescue();
    return terminal;
}

void jt_terminal_close(JtTerminal *terminal)
{
    jt_terminal_release(terminal);
    stop_catching_crashes();
    delscreen(terminal->screen);
    if (terminal->input != stdin)
        fclose(terminal->input);
    g_free(terminal);
}

int jt_terminal_fd(const JtTerminal *terminal)
{
    return fileno(terminal->input);
}

/* JT_INPUT_NONE for an event that means nothing to jittop. */
static JtInput read_mouse(JtTerminal *terminal)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return (JtInput){.kind = JT_INPUT_NONE};
    if (event.bstate & BUTTON4_PRESSED)
        return (JtInput){.kind = JT_INPUT_WHEEL, .key = -1};
    if (event.bstate & BUTTON5_PRESSED)
        return (JtInput){.kind = JT_INPUT_WHEEL, .key = 1};
    if (!(event.bstate & BUTTON1_PRESSED))
        return (JtInput){.kind = JT_INPUT_NONE};
    gint64 now = g_get_monotonic_time();
    bool again = terminal->last_click.kind == JT_INPUT_CLICK && terminal->last_click.y == event.y &&
                 now - terminal->last_click_at < DOUBLE_CLICK_US;
    JtInputKind kind = again ? JT_INPUT_DOUBLE_CLICK : JT_INPUT_CLICK;
    terminal->last_click = (JtInput){.kind = kind, .x = event.x, .y = event.y};
    terminal->last_click_at = now;
    return terminal->last_click;
}

/* 0 for a key that jittop does not know. */
static int translate_special(wint_t code)
{
    static const int keys[][2] = {
        {KEY_UP, JT_KEY_UP},       {KEY_DOWN, JT_KEY_DOWN},     {KEY_LEFT, JT_KEY_LEFT},
        {KEY_RIGHT, JT_KEY_RIGHT}, {KEY_PPAGE, JT_KEY_PAGE_UP}, {KEY_NPAGE, JT_KEY_PAGE_DOWN},
        {KEY_HOME, JT_KEY_HOME},   {KEY_END, JT_KEY_END},       {KEY_BTAB, JT_KEY_BACK_TAB},
        {KEY_DC, JT_KEY_DELETE},   {KEY_ENTER, JT_KEY_ENTER},   {KEY_BACKSPACE, JT_KEY_BACKSPACE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if ((wint_t)keys[i][0] == code)
            return keys[i][1];
    if (code >= KEY_F(1) && code <= KEY_F(12))
        return JT_KEY_F1 + (int)code - KEY_F(1);
    return 0;
}

static int translate_character(wint_t code)
{
    if (code == '\r')
        return JT_KEY_ENTER;
    if (code == '\b')
        return JT_KEY_BACKSPACE;
    return (int)code;
}

JtInput jt_terminal_read(JtTerminal *terminal)
{
    for (;;) {
        wint_t code = 0;
        int kind = get_wch(&code);
        if (kind == ERR)
            return (JtInput){.kind = JT_INPUT_NONE};
        if (kind == KEY_CODE_YES && code == KEY_MOUSE) {
            JtInput input = read_mouse(terminal);
            if (input.kind != JT_INPUT_NONE)
                return input;
            continue;
        }
        int key = kind == KEY_CODE_YES ? translate_special(code) : translate_character(code);
        if (key)
            return (JtInput){.kind = JT_INPUT_KEY, .key = key};
    }
}

JtCanvas *jt_terminal_new_canvas(const JtTerminal *terminal)
{
    return jt_canvas_new(CLAMP(COLS, 1, LARGEST_SIDE), CLAMP(LINES, 1, LARGEST_SIDE),
                         terminal->ascii ? JT_ASCII : JT_UNICODE);
}

static void show_line(const JtTerminal *terminal, const JtCell *cells, int width, int y)
{
    move(y, 0);
    clrtoeol();
    for (int x = 0; x < width; x++) {
        if (!cells[x].character || (cells[x].character == ' ' && cells[x].style == JT_STYLE_PLAIN))
            continue;
        cchar_t character;
        setcchar(&character, (wchar_t[]){(wchar_t)cells[x].character, 0}, terminal->attributes[cells[x].style],
                 terminal->pairs[cells[x].style], NULL);
        mvadd_wch(y, x, &character);
    }
}

void jt_terminal_show(JtTerminal *terminal, JtCanvas *canvas, int cursor_x, int cursor_y)
{
    g_autoptr(JtCanvas) before = terminal->shown;
    terminal->shown = canvas;
    bool comparable = before && before->width == canvas->width && before->height == canvas->height;
    for (int y = 0; y < canvas->height; y++) {
        size_t start = (size_t)y * canvas->width;
        if (!comparable ||
            memcmp(&canvas->cells[start], &before->cells[start], canvas->width * sizeof *canvas->cells) != 0)
            show_line(terminal, &canvas->cells[start], canvas->width, y);
    }
    move(cursor_y, CLAMP(cursor_x, 0, canvas->width - 1));
    refresh();
    curs_set(cursor_x >= 0);
}

void jt_terminal_reset(JtTerminal *terminal)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(MIN(size.ws_row, LARGEST_SIDE), MIN(size.ws_col, LARGEST_SIDE));
    g_clear_pointer(&terminal->shown, jt_canvas_free);
    clearok(curscr, TRUE);
}

void jt_terminal_release(JtTerminal *terminal)
{
    g_clear_pointer(&terminal->shown, jt_canvas_free);
    if (!isendwin())
        endwin();
}

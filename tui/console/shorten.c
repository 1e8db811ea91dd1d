#include "tui/console/shorten.h"

#include "core/model/method.h"
#include "core/model/text.h"

#define ELLIPSIS "…"
#define PACKAGE_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

static bool is_between_parts(const char *at)
{
    if (!g_ascii_isalnum(at[-1]))
        return false;
    return strchr("-_/$:", *at) || (*at == '.' && !g_ascii_isdigit(at[1])) ||
           (g_ascii_isupper(*at) && g_ascii_islower(at[-1]));
}

char *jt_shorten_text(const char *text, int width)
{
    if (jt_text_width(text) <= width)
        return g_strdup(text);
    if (width < 1)
        return g_strdup("");
    const char *word_end = NULL;
    const char *part_end = NULL;
    bool in_aside = false; /* half of one says nothing */
    const char *at = text;
    for (int room = width - 1;; at = g_utf8_next_char(at)) {
        if (*at == '(' || *at == ')')
            in_aside = *at == '(' && word_end;
        if (at > text && *at == ' ' && at[-1] != ' ' && !in_aside)
            word_end = strchr(",;:.", at[-1]) ? at - 1 : at;
        if (at > text && is_between_parts(at))
            part_end = at;
        room -= jt_character_width(jt_printable(g_utf8_get_char(at)));
        if (room < 0)
            break;
    }
    if (word_end)
        at = word_end;
    else if (part_end)
        at = part_end;
    return g_strdup_printf("%.*s" ELLIPSIS, (int)(at - text), text);
}

/* Where the class starts in `com.acme.Shop`. That is the start of a name with no packages, such as `shop.jar`. */
static const char *after_packages(const char *name)
{
    const char *at = name;
    for (size_t length = 0; (length = strspn(at, PACKAGE_CHARACTERS)) > 0 && at[length] == '.';)
        at += length + 1;
    return g_ascii_isupper(*at) ? at : name;
}

/* Packages become initials, from the left, and then go. */
static char *shorten_packages(const char *name, int width)
{
    const char *class = after_packages(name);
    g_autoptr(GString) initials = g_string_new(NULL);
    int rest_width = jt_text_width(name);
    for (const char *rest = name; rest < class;) {
        const char *next = strchr(rest, '.') + 1;
        g_string_append_printf(initials, "%c.", *rest);
        rest_width -= (int)(next - rest);
        rest = next;
        if ((int)initials->len + rest_width <= width)
            return g_strconcat(initials->str, rest, NULL);
    }
    return g_strdup(class);
}

/* The method's own name says more than the end of its class. */
static char *shorten_method(const char *method, int width)
{
    char *shorter = jt_method_shorten(method, width);
    if (!g_str_has_prefix(shorter, ELLIPSIS))
        return shorter;
    g_free(shorter);
    g_autofree char *bare = jt_method_shorten(method, 0);
    const char *own = strstr(bare, "::");
    if (!own)
        return g_steal_pointer(&bare);
    g_autofree char *class = g_strndup(bare, own - bare);
    g_autofree char *start = jt_shorten_text(class, width - jt_text_width(own));
    return g_strconcat(start, own, NULL);
}

char *jt_shorten_name(const char *name, int width)
{
    if (jt_text_width(name) <= width)
        return g_strdup(name);
    g_autofree char *shorter = strstr(name, "::") ? shorten_method(name, width) : shorten_packages(name, width);
    return jt_shorten_text(shorter, width);
}

#include "core/model/method.h"

#include "core/model/text.h"

#include <string.h>

#define SHORTEST_CLASS 4

/* Reads one `\uXXXX`, which is how HotSpot prints a symbol's characters outside ASCII. */
static bool read_escape(const char **cursor, gunichar *unit)
{
    const char *at = *cursor;
    if (at[0] != '\\' || at[1] != 'u' || strspn(at + 2, "0123456789abcdefABCDEF") < 4)
        return false;
    *unit = 0;
    for (int i = 2; i < 6; i++)
        *unit = *unit * 16 + g_ascii_xdigit_value(at[i]);
    *cursor += 6;
    return true;
}

static GString *unescape(const char *text)
{
    if (!strchr(text, '\\'))
        return g_string_new(text);
    GString *out = g_string_sized_new(strlen(text) + 1);
    while (*text) {
        const char *next = text;
        gunichar character = 0;
        gunichar low = 0;
        bool is_high = read_escape(&next, &character) && (character & 0xFC00) == 0xD800;
        if (is_high && read_escape(&next, &low) && (low & 0xFC00) == 0xDC00)
            character = 0x10000 + ((character & 0x3FF) << 10) + (low & 0x3FF);
        if (character >= 0x80 && g_unichar_validate(character)) {
            g_string_append_unichar(out, character);
            text = next;
        } else {
            g_string_append_c(out, *text++);
        }
    }
    return out;
}

char *jt_method_canonical(const char *text)
{
    GString *name = unescape(text);
    size_t signature = strcspn(name->str, "(");
    if (g_str_has_prefix(name->str + signature, "((") && name->str[name->len - 1] == ')') {
        g_string_truncate(name, name->len - 1);
        g_string_erase(name, (gssize)signature, 1);
    }

    /* hsperfdata parts class and method with a blank, and has no dot. */
    const char *separator = memmem(name->str, MIN(signature, name->len), "::", 2);
    if (!separator)
        separator = memrchr(name->str, '.', signature);
    if (!separator)
        separator = memchr(name->str, ' ', signature);
    if (!separator)
        return g_string_free(name, FALSE);
    size_t class_length = separator - name->str;
    if (*separator != ':') {
        name->str[class_length] = ':';
        g_string_insert_c(name, (gssize)class_length, ':');
    }

    /* A hidden class ends in `/0x...` in Java, in `+0x...` inside HotSpot, and in `.0x...` through JVMTI. */
    for (char *at = name->str; at < name->str + class_length; at++) {
        if (*at == '/' && !g_ascii_isdigit(at[1]))
            *at = '.';
        else if ((*at == '+' || *at == '.') && at[1] == '0' && at[2] == 'x')
            *at = '/';
    }
    return g_string_free(name, FALSE);
}

/* Where the library of a native function starts, as in `Chunk::next_chop [libjvm.so]`; or NULL. */
static const char *find_library(const char *name)
{
    return g_str_has_suffix(name, "]") ? g_strrstr(name, " [") : NULL;
}

const char *jt_method_respell(GString *buffer, const char *name, size_t length)
{
    const char *text = jt_buffer_set(buffer, name, length);
    if (!memchr(name, '/', length) && !memchr(name, '\\', length) && !memchr(name, '+', length))
        return text;
    g_autofree char *canonical = jt_method_canonical(text);
    return g_string_assign(buffer, canonical)->str;
}

size_t jt_method_bare_length(const char *method)
{
    const char *end = strchrnul(method, '(');
    if (!*end)
        return end - method;
    const char *name = strstr(method, "::");
    if (!name || find_library(name))
        return strlen(method);
    return strchrnul(name, '(') - method;
}

char *jt_method_without_signature(const char *method)
{
    return g_strndup(method, jt_method_bare_length(method));
}

bool jt_method_same(const char *a, const char *b)
{
    while (*a && *a == *b) {
        a++;
        b++;
    }
    return *a == *b || (!*a && *b == '(') || (!*b && *a == '(');
}

/* Where the class's own name starts. */
static const char *after_packages(const char *method)
{
    const char *end = strstr(method, "::");
    if (!end)
        return method;
    const char *dot = memrchr(method, '.', end - method);
    return dot ? dot + 1 : method;
}

char *jt_method_shorten(const char *bytes, int width)
{
    g_autofree char *method = g_utf8_make_valid(bytes, -1);
    if (jt_text_width(method) <= width)
        return g_steal_pointer(&method);
    const char *library = find_library(method);
    g_autofree char *bare = library ? g_strndup(method, library - method) : jt_method_without_signature(method);
    const char *class = after_packages(bare);
    g_autoptr(GString) name = g_string_new(NULL);
    const char *rest = bare;
    while (rest < class && jt_text_width(name->str) + jt_text_width(rest) > width) {
        if (*rest != '.')
            g_string_append_unichar(name, g_utf8_get_char(rest));
        g_string_append_c(name, '.');
        rest = strchr(rest, '.') + 1;
    }
    g_string_append(name, rest);
    if (jt_text_width(name->str) <= width)
        return g_strdup(name->str);
    /* The method's own name says more than the start of its class. */
    const char *own = strstr(class, "::");
    if (jt_text_width(class) <= width || !own || jt_text_width(own) + SHORTEST_CLASS > width)
        return g_strdup(class);
    for (int excess = jt_text_width(class) + 1 - width; excess > 0; class = g_utf8_next_char(class))
        excess -= jt_character_width(jt_printable(g_utf8_get_char(class)));
    return g_strconcat("…", class, NULL);
}

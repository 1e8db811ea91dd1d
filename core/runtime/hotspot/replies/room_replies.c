#include "core/runtime/hotspot/replies/room_replies.h"

#include "core/model/text.h"
#include "core/model/units.h"

#include <math.h>
#include <string.h>

/* What a collector keeps for copying: of the young generation, as far as one survivor space can grow, and of the heap.
 */
#define SURVIVOR_SHARE (1.0 / 3)
#define REGIONS_SHARE (1.0 / 16)
#define ESCAPE_DIGITS 4

/* Shenandoah writes "2048K used", and the others "used 2048K". */
static double used_in(const char *line, const GRegex *used)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (strstr(line, "Metaspace") || strstr(line, "class space") || !g_regex_match(used, line, 0, &match))
        return NAN;
    g_autofree char *size = g_match_info_fetch(match, 1);
    double bytes = NAN;
    return jt_parse(JT_BYTES, size, &bytes, NULL) ? bytes : NAN;
}

/* A new object cannot go into either survivor space. */
static double kept_by_collector(const char *flags, const char *heap_info, double largest)
{
    double survivor = jt_leading_number(jt_after(heap_info, "from space"));
    if (isnan(survivor))
        return largest * REGIONS_SHARE;
    double eden = jt_leading_number(jt_after(heap_info, "eden space"));
    double young = jt_leading_number(jt_after(flags, "-XX:MaxNewSize="));
    return young * fmax(SURVIVOR_SHARE, 2 * survivor / (eden + 2 * survivor));
}

double jt_heap_free(const char *flags, const char *heap_info)
{
    g_autoptr(GRegex) used = g_regex_new("(?|used (\\d+[BKMG])| (\\d+[BKMG]) used)", G_REGEX_RAW, 0, NULL);
    g_autofree char *copy = g_strdup(heap_info);
    double total = NAN;
    for (char *cursor = copy, *line = NULL; (line = jt_next_line(&cursor));) {
        double bytes = used_in(line, used);
        if (!isnan(bytes))
            total = fmax(total, 0) + bytes;
    }
    double largest = jt_leading_number(jt_after(flags, "-XX:MaxHeapSize="));
    double left = floor(largest - kept_by_collector(flags, heap_info, largest) - total);
    return left < 0 ? 0 : left;
}

double jt_metaspace_committed(const char *reply)
{
    const char *spaces = jt_after(reply, "Virtual space:");
    const char *both = jt_after(spaces, "Both:"); /* absent without compressed class pointers */
    const char *next_part = spaces ? strstr(spaces, "\n\n") : NULL;
    const char *total = both && (!next_part || both < next_part) ? both : spaces;
    return jt_leading_number(jt_after(total, "reserved,"));
}

double jt_class_space_free(const char *reply)
{
    const char *spaces = jt_after(reply, "Virtual space:");
    const char *sizes = jt_after(spaces, "Class space:");
    if (spaces && !sizes)
        return INFINITY;
    return jt_leading_number(sizes) - jt_leading_number(jt_after(sizes, "reserved,"));
}

/* The reply is a Java properties file: a backslash comes before a special character, or before uXXXX. */
static char *unescape(const char *value)
{
    GString *text = g_string_new(NULL);
    for (const char *at = value; *at && *at != '\n'; at++) {
        if (*at != '\\' || !at[1]) {
            g_string_append_c(text, *at);
        } else if (at[1] == 'u' && strspn(at + 2, "0123456789ABCDEFabcdef") >= ESCAPE_DIGITS) {
            g_autofree char *digits = g_strndup(at + 2, ESCAPE_DIGITS);
            g_string_append_unichar(text, (gunichar)strtoul(digits, NULL, 16));
            at += 1 + ESCAPE_DIGITS;
        } else {
            at++;
            g_string_append_c(text, *at);
        }
    }
    return g_string_free(text, FALSE);
}

char *jt_system_property(const char *reply, const char *name)
{
    g_autofree char *key = g_strconcat("\n", name, "=", NULL);
    const char *value = jt_after(reply, key);
    return value ? unescape(value) : NULL;
}

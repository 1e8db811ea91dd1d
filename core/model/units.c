#include "core/model/units.h"

#include "core/model/text.h"

#include <math.h>
#include <string.h>
#include <time.h>

#define KIB 1024.0
#define MIB (KIB * KIB)
#define GIB (MIB * KIB)
#define TIB (GIB * KIB)

typedef struct {
    const char *spellings; /* each between blanks, in lower case; two blanks stand for no suffix */
    double factor;
} Suffix;

static const Suffix size_suffixes[] = {
    {"  b byte bytes ", 1}, {" k kb kib ", KIB}, {" m mb mib ", MIB}, {" g gb gib ", GIB}, {" t tb tib ", TIB}, {0},
};
static const Suffix time_suffixes[] = {
    {"  s sec secs second seconds ", 1},
    {" us ", 1e-6},
    {" ms ", 1e-3},
    {" m min mins minute minutes ", 60},
    {" h hour hours ", 3600},
    {" d day days ", 86400},
    {0},
};
static const Suffix count_suffixes[] = {{"  ", 1}, {" k ", 1e3}, {" m ", 1e6}, {" g ", 1e9}, {0}};
static const Suffix rate_suffixes[] = {
    {"  /s ", 1}, {" k k/s ", 1e3}, {" m m/s ", 1e6}, {" /m /min ", 1.0 / 60}, {0},
};
static const Suffix slow_rate_suffixes[] = {{"  /m /min ", 1.0 / 60}, {" /s ", 1}, {0}};
static const Suffix share_suffixes[] = {{"  ", 1}, {" % ", 0.01}, {0}};
static const Suffix no_suffixes[] = {{"  ", 1}, {0}};

static const struct {
    const char *name;
    const char *expected;
    const Suffix *suffixes;
} units[] = {
    [JT_TEXT] = {"text", "a number", no_suffixes},
    [JT_METHOD] = {"method", "a number", no_suffixes},
    [JT_FLAG] = {"flag", "true or false", no_suffixes},
    [JT_ID] = {"id", "a number", no_suffixes},
    [JT_COUNT] = {"count", "a count, such as 15000 or 15k", count_suffixes},
    [JT_BYTES] = {"bytes", "a size, such as 20M, 1.5G or a number of bytes", size_suffixes},
    [JT_SECONDS] = {"seconds", "a time, such as 500ms, 15s or 2m", time_suffixes},
    [JT_RATE] = {"rate", "a rate, such as 5, 5/s or 30/min", rate_suffixes},
    [JT_SLOW_RATE] = {"slow_rate", "a rate, such as 30, 30/min or 5/s", slow_rate_suffixes},
    [JT_SHARE] = {"share", "a share, such as 80% or 0.8", share_suffixes},
};

const char *jt_unit_name(JtUnit unit)
{
    return units[unit].name;
}

static JtFigure G_GNUC_PRINTF(1, 2) figure(const char *format, ...)
{
    JtFigure result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

/* At most three digits and a letter. */
static JtFigure scaled(double value, double base, const char *letters)
{
    for (value /= base; fabs(value) >= 999.5 && letters[1]; letters++)
        value /= base;
    return fabs(value) < 9.95 ? figure("%.1f%c", value, *letters) : figure("%.0f%c", value, *letters);
}

static JtFigure duration(double seconds)
{
    if (seconds == 0)
        return figure("0s");
    if (seconds < 0.9995e-3)
        return figure("%.0fus", seconds * 1e6);
    if (seconds < 0.9995)
        return figure("%.0fms", seconds * 1e3);
    if (seconds < 9.95 && seconds != floor(seconds))
        return figure("%.1fs", seconds);
    seconds = round(seconds);
    if (seconds < 60)
        return figure("%.0fs", seconds);
    if (seconds < 3600)
        return figure("%.0fm%02.0fs", floor(seconds / 60), fmod(seconds, 60));
    if (seconds < 86400)
        return figure("%.0fh%02.0fm", floor(seconds / 3600), floor(fmod(seconds, 3600) / 60));
    return figure("%.0fd%02.0fh", floor(seconds / 86400), floor(fmod(seconds, 86400) / 3600));
}

static JtFigure rate(double value, const char *per)
{
    int decimals = value < 9.95 && value != 0 ? 1 : 0;
    return figure("%.*f/%s", decimals, value, per);
}

JtFigure jt_format(JtUnit unit, double value)
{
    if (isnan(value))
        return figure("-");
    switch (unit) {
    case JT_FLAG:
        return figure("%s", value != 0 ? "yes" : "no");
    case JT_COUNT:
        return fabs(value) < 1e6 ? figure("%.0f", value) : scaled(value, 1000, "kMGT");
    case JT_BYTES:
        return fabs(value) < 1000 ? figure("%.0fB", value) : scaled(value, KIB, "KMGTP");
    case JT_SECONDS:
        return duration(value);
    case JT_RATE:
        if (value >= 9999.5)
            return figure("%s/s", scaled(value, 1000, "kMGT").text);
        return rate(value, "s");
    case JT_SLOW_RATE:
        return rate(value * 60, "min");
    case JT_SHARE:
        return value > 0 && value < 0.0995 ? figure("%.1f%%", value * 100) : figure("%.0f%%", value * 100);
    default:
        return figure("%.0f", value);
    }
}

JtFigure jt_format_exact(JtUnit unit, double value)
{
    if (isnan(value))
        return figure("-");
    if (unit == JT_BYTES) {
        const char *letters = "BKMGT";
        for (; value != 0 && fmod(value, KIB) == 0 && letters[1]; letters++)
            value /= KIB;
        return figure("%.0f%c", value, *letters);
    }
    if (unit == JT_SECONDS)
        return value < 1 ? figure("%.12gms", value * 1e3) : figure("%.12gs", value);
    if (unit == JT_SLOW_RATE)
        return figure("%.14g/min", value * 60);
    if (unit == JT_SHARE)
        return figure("%.12g%%", value * 100);
    return unit == JT_RATE ? figure("%.12g/s", value) : figure("%.15g", value);
}

static bool parse_flag(const char *word, double *value)
{
    g_autofree char *padded = g_strconcat(" ", word, " ", NULL);
    *value = strstr(" true yes on 1 ", padded) != NULL;
    return *value != 0 || strstr(" false no off 0 ", padded);
}

static bool parse_number(const Suffix *suffixes, const char *word, double *value)
{
    g_autofree char *padded = g_strconcat(*word == '.' && g_ascii_isdigit(word[1]) ? "0" : "", word, NULL);
    const char *rest = padded + strspn(padded, "0123456789");
    if (*rest == '.')
        rest += 1 + strspn(rest + 1, "0123456789");
    rest += strspn(rest, " ");
    g_autofree char *suffix = g_strconcat(" ", rest, " ", NULL);
    for (; suffixes->spellings && !strchr(rest, ' '); suffixes++) {
        if (strstr(suffixes->spellings, suffix)) {
            *value = jt_leading_number(padded) * suffixes->factor;
            return *value < 1e18;
        }
    }
    return false;
}

bool jt_parse(JtUnit unit, const char *text, double *value, GError **error)
{
    g_autofree char *word = g_strstrip(g_ascii_strdown(text, -1));
    bool parsed = unit == JT_FLAG ? parse_flag(word, value) : parse_number(units[unit].suffixes, word, value);
    if (!parsed)
        return jt_fail(error, JT_ERROR_USAGE, "'%s' is not %s%s", text, units[unit].expected,
                       strchr(text, ',') ? " (write it without a comma)" : "");
    if (unit == JT_BYTES)
        *value = floor(*value);
    return true;
}

/* The round values from 1 to the factor at which they repeat, which is the last. */
typedef struct {
    double steps[7];
    int count;
    double counts_up_to; /* a whole number this small moves by one */
} Scale;

static const Scale binary_scale = {.steps = {1, 1.5, 2}, .count = 3, .counts_up_to = 4};
static const Scale decimal_scale = {.steps = {1, 1.5, 2, 3, 5, 7.5, 10}, .count = 7, .counts_up_to = 10};

static double next_on_scale(const Scale *scale, double value, int direction)
{
    double factor = scale->steps[scale->count - 1];
    double nudged = value * (1 + direction * 1e-9);
    double base = pow(factor, floor(log(nudged) / log(factor)));
    int above = 1;
    while (above < scale->count - 1 && scale->steps[above] * base < nudged)
        above++;
    return base * scale->steps[direction > 0 ? above : above - 1];
}

double jt_step(JtUnit unit, double value, int direction)
{
    if (unit == JT_SHARE)
        return MAX(0.05, (round(value * 20) + direction) / 20);
    if (unit == JT_SLOW_RATE)
        return jt_step(JT_RATE, value * 60, direction) / 60;
    bool whole = unit == JT_BYTES || unit == JT_COUNT;
    const Scale *scale = unit == JT_BYTES ? &binary_scale : &decimal_scale;
    if (value <= 0 || (whole && MAX(value, value + direction) <= scale->counts_up_to))
        return MAX(1, value + direction);
    double next = next_on_scale(scale, value, direction);
    if (!whole)
        return next;
    return direction > 0 ? ceil(next) : floor(next);
}

JtFigure jt_format_timestamp(gint64 microseconds)
{
    time_t seconds = microseconds / G_USEC_PER_SEC;
    struct tm at = {0};
    gmtime_r(&seconds, &at);
    return figure("%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", at.tm_year + 1900, at.tm_mon + 1, at.tm_mday, at.tm_hour,
                  at.tm_min, at.tm_sec, (int)(microseconds % G_USEC_PER_SEC / 1000));
}

JtFigure jt_format_clock(gint64 microseconds)
{
    time_t seconds = microseconds / G_USEC_PER_SEC;
    struct tm at = {0};
    localtime_r(&seconds, &at);
    return figure("%02d:%02d:%02d", at.tm_hour, at.tm_min, at.tm_sec);
}

gint64 jt_parse_timestamp(const char *text)
{
    g_autoptr(GTimeZone) zone = g_str_has_suffix(text, "Z") ? NULL : g_time_zone_new_local();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, zone);
    if (!time)
        return 0;
    /* GLib reads the fraction as a double, and cuts it. */
    return g_date_time_to_unix(time) * G_USEC_PER_SEC + (g_date_time_get_microsecond(time) + 500) / 1000 * 1000;
}

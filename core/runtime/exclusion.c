#include "core/runtime/exclusion.h"

#include "core/model/pattern.h"

#include <string.h>

/* Every method handle of a JVM runs in classes of these few names. */
#define METHOD_HANDLES "java/lang/invoke/LambdaForm$"
#define LAMBDA "$$Lambda"
#define ADDRESS "+0x"
/* A name that is cut shorter than this stands for too many. */
#define SHORTEST_STEM 4

/* A lambda's class has a number or an address after the mark, and any other hidden class an address. */
static void cut_after(JtGlob *class, const char *mark)
{
    char *found = strstr(class->text, mark);
    if (!found)
        return;
    found[strlen(mark)] = '\0';
    class->open_end = true;
}

static bool is_telling(const JtGlob *name)
{
    const char *package_end = strrchr(name->text, '/');
    const char *stem = package_end ? package_end + 1 : name->text;
    return !name->open_start && (!name->open_end || strlen(stem) >= SHORTEST_STEM);
}

static bool is_narrow(const JtPattern *pattern)
{
    if (g_str_has_prefix(pattern->class.text, METHOD_HANDLES))
        return false;
    return is_telling(&pattern->class) && is_telling(&pattern->method);
}

char *jt_exclusion_pattern(const char *method, GError **error)
{
    g_autofree char *usable = jt_pattern_text_for_method(method);
    g_autoptr(JtPattern) pattern = jt_pattern_from_jvm(usable);
    cut_after(&pattern->class, LAMBDA);
    cut_after(&pattern->class, ADDRESS);
    g_autofree char *text = jt_pattern_display(pattern);

    /* A class file may put a star in a name, which a pattern would take for any text. */
    g_autoptr(JtPattern) parsed = strchr(method, '*') ? NULL : jt_pattern_parse(text, NULL);
    if (parsed && jt_pattern_equal(parsed, pattern) && is_narrow(pattern))
        return g_steal_pointer(&text);
    return jt_fail_null(error, JT_ERROR_REFUSED,
                        "no pattern names that method without many others; a standing ceiling in config.ini can "
                        "limit them all");
}

#include "core/serve/parameters.h"

#include "core/model/error.h"

/* How many rows have their child tables with detail=first. */
#define FIRST_ROWS 200

static bool read_name(char *value, GPtrArray *names, GError **error)
{
    if (!*value)
        return jt_fail(error, JT_ERROR_USAGE, "it is empty");
    g_ptr_array_add(names, value);
    return true;
}

/* An empty value is as good as none. */
static bool read_text(const char *value, const char **text)
{
    *text = *value ? value : NULL;
    return true;
}

/* A name with no value is a yes. */
static bool read_flag(const char *value, bool *flag, GError **error)
{
    double on = 1;
    if (*value && !jt_parse(JT_FLAG, value, &on, error))
        return false;
    *flag = on != 0;
    return true;
}

static bool read_top(const char *value, int *top, GError **error)
{
    gint64 rows = 0;
    if (!g_ascii_string_to_signed(value, 10, 0, G_MAXINT, &rows, NULL))
        return jt_fail(error, JT_ERROR_USAGE, "it takes a whole number of rows");
    *top = (int)rows;
    return true;
}

static bool read_detail(const char *value, guint *rows, GError **error)
{
    if (g_str_equal(value, "first")) {
        *rows = FIRST_ROWS;
        return true;
    }
    bool wanted = false;
    if (!read_flag(value, &wanted, error))
        return false;
    *rows = wanted ? JT_EVERY_ROW : 0;
    return true;
}

static bool read_parameter(JtParameters *parameters, const char *name, char *value, GError **error)
{
    JtQuery *query = &parameters->selection.query;
    if (g_str_equal(name, "target"))
        return read_name(value, parameters->targets, error);
    if (g_str_equal(name, "pane"))
        return read_name(value, parameters->panes, error);
    if (g_str_equal(name, "filter"))
        return read_text(value, &query->filter);
    if (g_str_equal(name, "sort"))
        return read_text(value, &query->sort);
    if (g_str_equal(name, "reverse"))
        return read_flag(value, &query->reverse, error);
    if (g_str_equal(name, "top"))
        return read_top(value, &query->top, error);
    if (g_str_equal(name, "detail"))
        return read_detail(value, &parameters->selection.detail, error);
    if (g_str_equal(name, "attach"))
        return read_flag(value, &parameters->attach, error);
    if (g_str_equal(name, "lenient"))
        return read_flag(value, &parameters->lenient, error);
    if (parameters->lenient)
        return true;
    return jt_fail(error, JT_ERROR_USAGE,
                   "there are only target, pane, filter, sort, reverse, top, detail, attach and lenient");
}

bool jt_parameters_read(JtParameters *parameters, const GPtrArray *query, GError **error)
{
    *parameters = (JtParameters){.targets = g_ptr_array_new(), .panes = g_ptr_array_new(), .attach = true};
    for (guint i = 0; i < query->len; i += 2) {
        const char *name = query->pdata[i];
        if (!read_parameter(parameters, name, query->pdata[i + 1], error)) {
            g_prefix_error(error, "the parameter '%.100s' is wrong: ", name);
            return false;
        }
    }
    g_ptr_array_add(parameters->targets, NULL);
    g_ptr_array_add(parameters->panes, NULL);
    return true;
}

void jt_parameters_clear(JtParameters *parameters)
{
    g_clear_pointer(&parameters->targets, g_ptr_array_unref);
    g_clear_pointer(&parameters->panes, g_ptr_array_unref);
}

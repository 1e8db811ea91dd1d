/* The one error domain. A message names the thing, the cause and the way out. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define JT_ERROR (jt_error_quark())

typedef enum {
    JT_ERROR_USAGE,        /* the user's input is wrong */
    JT_ERROR_NOT_FOUND,    /* no such target, pane or ceiling */
    JT_ERROR_UNSUPPORTED,  /* this target cannot give that; asking again will not help */
    JT_ERROR_SWITCHED_OFF, /* it could, if the pane's action for exact figures were run */
    JT_ERROR_PERMISSION,
    JT_ERROR_REFUSED, /* a guard stopped a change */
    JT_ERROR_TIMEOUT,
    JT_ERROR_MALFORMED, /* a reply or a file is damaged */
    JT_ERROR_GONE,      /* the target has ended */
    JT_ERROR_FAILED,
} JtErrorCode;

GQuark jt_error_quark(void);

/* Sets *error and is false, so that a function can `return jt_fail(...)`. */
#define jt_fail(error, code, ...) (g_set_error(error, JT_ERROR, code, __VA_ARGS__), false)

/* The same for a function that returns a pointer. */
#define jt_fail_null(error, code, ...) (g_set_error(error, JT_ERROR, code, __VA_ARGS__), NULL)

/* The same two with a copy of an error that the caller keeps. */
#define jt_fail_again(error, cause) jt_fail(error, (cause)->code, "%s", (cause)->message)
#define jt_fail_again_null(error, cause) jt_fail_null(error, (cause)->code, "%s", (cause)->message)

static inline bool jt_error_is(const GError *error, JtErrorCode code)
{
    return g_error_matches(error, JT_ERROR, (int)code);
}

/* A code's name in JSON, and the reverse, which is JT_ERROR_FAILED for one that it does not know. */
const char *jt_error_code_name(JtErrorCode code);
JtErrorCode jt_error_code_find(const char *name);

/* The code that fits an errno value. */
JtErrorCode jt_error_from_errno(int number);

/* The compiled methods that are in use, from `Compiler.codelist`. */
#pragma once

#include "core/runtime/answers.h"
#include "core/runtime/hotspot/commands/link.h"

/* Starts zeroed. */
typedef struct {
    JtMethods answer;
    char *reply, *cursor;
    char *method; /* the one last handed over */
} JtAskedMethods;

JtMethods *jt_asked_methods_read(JtAskedMethods *list, JtLink *link, GError **error);
void jt_asked_methods_clear(JtAskedMethods *list);

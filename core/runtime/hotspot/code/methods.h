/* The compiled methods that are in use, from `Compiler.codelist`. */
#pragma once

#include "core/runtime/answers.h"
#include "core/runtime/hotspot/commands/link.h"

/* Starts zeroed. */
typedef struct {
    JtMethods answer;
    char *reply, *cursor;
    char *method; /* the one last handed over */
} JtMethodList;

JtMethods *jt_method_list_read(JtMethodList *list, JtLink *link, GError **error);
void jt_method_list_clear(JtMethodList *list);

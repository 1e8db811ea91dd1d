/* The compiled methods that are in use, by the best route that is open. */
#pragma once

#include "core/runtime/hotspot/code/asked_methods.h"
#include "core/runtime/hotspot/code/tracker.h"

/* Starts zeroed. */
typedef struct {
    JtMethods answer;
    GPtrArray *nmethods; /* borrowed from the tracker's map */
    guint handed_over;
    JtAskedMethods asked;
} JtMethodList;

JtMethods *jt_method_list_read(JtMethodList *list, JtCodeTracker *tracker, JtLink *link, GError **error);
void jt_method_list_clear(JtMethodList *list);

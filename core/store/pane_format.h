/* Follows one pane of one target through a chain. The versions of the format differ only in a pane's body. */
#pragma once

#include "core/store/pane_layout.h"

/* A pane points into the bodies that it is given, so they must outlive it. A few bytes can stand for many cells and
 * long texts, so `room` says how many bytes a file may still ask for, as weight.h counts them. */
typedef struct {
    /* NULL if the body, which stands alone, is damaged. The pane keeps `room`, and gives back what it took. */
    void *(*start)(JtFrameBytes body, gint64 *room);
    /* False if the body is damaged. */
    bool (*change)(void *pane, JtFrameBytes body);
    /* NULL if the rows are damaged. */
    JtTable *(*table)(const void *pane, const JtPaneLayout *layout, gint64 *room);
    void (*free)(void *pane);
} JtPaneFormat;

extern const JtPaneFormat jt_pane_version_1, jt_pane_version_2;

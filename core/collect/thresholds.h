/* The user's own levels on numeric columns. The screen changes them while workers read them. */
#pragma once

#include "core/model/table.h"

typedef struct {
    const JtSchema *schema;
    int column;
    bool below;
    double level; /* NAN: none */
} JtThreshold;

typedef struct JtThresholds JtThresholds;

/* Fills `below` and `level` from "64M", ">64M", "<2s" or "off". */
bool jt_threshold_parse(JtThreshold *threshold, const char *text, GError **error);
/* What jt_threshold_parse reads back. */
JtFigure jt_threshold_format(const JtThreshold *threshold);
bool jt_threshold_passed(const JtThreshold *threshold, const JtRow *row);

JtThresholds *jt_thresholds_new(void);
void jt_thresholds_free(JtThresholds *thresholds);
/* Replaces the one on that column; a NAN level removes it. */
void jt_thresholds_set(JtThresholds *thresholds, const JtThreshold *threshold);
JtThreshold jt_thresholds_get(JtThresholds *thresholds, const JtSchema *schema, int column);
/* A copy, of JtThreshold: those of one pane, or all for NULL. */
GArray *jt_thresholds_list(JtThresholds *thresholds, const JtSchema *schema);

/* The diff pane's columns. */
#pragma once

#include "core/model/table.h"

/* The first columns are these figures for each of these measures. */
enum { JT_DIFF_MEMORY, JT_DIFF_RECOMPILES, JT_DIFF_CODE, JT_DIFF_MEASURES };
enum { JT_DIFF_A, JT_DIFF_B, JT_DIFF_CHANGE, JT_DIFF_RATIO, JT_DIFF_ESTIMATED, JT_DIFF_FIGURES };

#define JT_DIFF_AT(measure, figure) ((measure)*JT_DIFF_FIGURES + (figure))

/* A column for B follows that for A. */
enum {
    JT_DIFF_IMPACT = JT_DIFF_MEASURES * JT_DIFF_FIGURES,
    JT_DIFF_METHOD,
    JT_DIFF_SHARE_A,
    JT_DIFF_SHARE_B,
    JT_DIFF_SHARE_CHANGE,
    JT_DIFF_INTERPRETED_A,
    JT_DIFF_INTERPRETED_B,
    JT_DIFF_INLINED_A,
    JT_DIFF_INLINED_B,
    JT_DIFF_TIER_A,
    JT_DIFF_TIER_B,
    JT_DIFF_TRAPS_A,
    JT_DIFF_TRAPS_B,
    JT_DIFF_TRAPS_CHANGE,
    JT_DIFF_TRAPS_ESTIMATED,
    JT_DIFF_KIND,
    JT_DIFF_WORSE_IN,
    JT_DIFF_WHY,
    JT_DIFF_LEADS,
    JT_DIFF_SURE,
    JT_DIFF_RANK,
};

extern const JtSchema jt_comparison_schema;

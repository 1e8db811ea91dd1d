/* Lays out a flame graph of bounded size. */
#pragma once

#include "core/model/table.h"

#define JT_MOST_FLAME_BOXES 1500
#define JT_MOST_FLAME_DEPTH 80
#define JT_LONGEST_FLAME_NAME 200

typedef struct {
    char *name;     /* printable */
    int depth;      /* 0 for an outermost frame */
    double before;  /* the samples to its left */
    double samples; /* in it and in what it calls */
} JtFlameBox;

typedef struct {
    GArray *boxes; /* of JtFlameBox, each caller before what it calls */
    double samples;
    int depth;          /* the number of rows */
    double least_share; /* narrower boxes are left out */
    bool is_cut;        /* some stack is deeper than JT_MOST_FLAME_DEPTH */
} JtFlame;

/* From a stacks pane. NULL if that is NULL or has no sample. */
JtFlame *jt_flame_new(const JtTable *stacks);
void jt_flame_free(JtFlame *flame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtFlame, jt_flame_free)

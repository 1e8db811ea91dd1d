/* The summary of the code cache that HotSpot prints for `Compiler.codecache`, after a warning, and in a crash log. */
#pragma once

#include "core/runtime/answers.h"

/* HotSpot has up to four. */
#define JT_MOST_PRINTED_HEAPS 16

typedef struct {
    char name[48];
    double size, used, most_used, free; /* bytes */
} JtHeapFigures;

typedef struct {
    JtHeapFigures heaps[JT_MOST_PRINTED_HEAPS];
    guint count;
    JtCompilerState compiler; /* as printed */
    double methods, times_full, times_stopped;
} JtHeapSummary;

JtHeapSummary jt_heap_summary_empty(void);
JtHeapFigures jt_heap_unknown(const char *name);

/* The length of the text's first piece. A piece runs up to the next mention of the cache or of a heap, so that a
 * summary which has lost its line ends reads the same. */
size_t jt_heap_piece_length(const char *text);

/* Copies the name of the heap, or the cache, with which a piece starts. Returns what follows it, or NULL. */
const char *jt_heap_parse_name(const char *piece, JtHeapFigures *heap);
/* False unless the piece starts a heap's figures. */
bool jt_heap_parse(const char *piece, JtHeapFigures *heap);

/* Whether the heap cannot belong to this summary, and so begins another. */
bool jt_heap_summary_ends_before(const JtHeapSummary *summary, const JtHeapFigures *heap);
void jt_heap_summary_add(JtHeapSummary *summary, const JtHeapFigures *heap);
/* Takes the counts and the compiler's state from a piece. False if it has nothing of a summary's. */
bool jt_heap_summary_read_details(JtHeapSummary *summary, const char *piece);

bool jt_heap_summary_has(const JtHeapSummary *summary, const char *name);
/* What the compiler's state was, which is not always what the summary says. */
JtCompilerState jt_heap_summary_state(const JtHeapSummary *summary);
/* Whether some heap has ever been filled to this share. */
bool jt_heap_summary_has_reached(const JtHeapSummary *summary, double share);
/* Replaces the list, the state and the counts of `heaps`. */
void jt_heap_summary_answer(const JtHeapSummary *summary, JtCodeHeaps *heaps);

/* An empty list for JtCodeHeaps, which owns the names. */
GArray *jt_code_heap_list_new(void);

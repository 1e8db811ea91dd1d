/* What changed for one method between two runs, and how much that matters. */
#pragma once

#include "plugins/diff/pair.h"

/* Each but the first and the last says what holds on the side where the method fares worse. */
typedef enum {
    JT_UNCHANGED,
    JT_CHANGE_INTERPRETED,
    JT_CHANGE_TIER,     /* it runs in C1's code */
    JT_CHANGE_INLINING, /* it is called, and not inlined */
    JT_CHANGE_APPEARS,  /* it has samples, and nothing tells why the other side has next to none */
    JT_CHANGE_TRAPS,
    JT_CHANGE_BARRED,
    JT_CHANGE_FLAG, /* a flag names it, and nothing else shows */
    JT_CHANGE_SHARE,
    JT_CHANGE_DISPLACED, /* its share only made way for that of a weightier change */
} JtChangeKind;

/* It borrows from the pair. */
typedef struct {
    const char *method;
    JtChangeKind kind;
    JtSide side;   /* where it fares worse */
    double size;   /* the share of the samples that it concerns */
    double weight; /* the order of changes; 0 for one that is only noted */
    bool leads;    /* it touches hot code or, without samples, is sure to be no chance */
    bool unseen;   /* it has next to no samples, but they may have gone to its caller */
    bool sure;     /* it touches hot code, and chance does not explain it */

    const JtOwnFlag *flag;   /* that names the method, or NULL */
    const JtCallFacts *call; /* a call of it that only the other side inlined, or NULL */
    const char *partner;     /* the method that its samples went to or came from, where that is guessed; or NULL */
} JtMethodChange;

/* The word in the `change` column; NULL for JT_UNCHANGED. */
const char *jt_method_change_name(JtChangeKind kind);

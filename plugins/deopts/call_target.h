/* What a row of a Truffle call target has that one of a Java method has not. */
#pragma once

#include "core/model/tally.h"
#include "core/runtime/jit_event.h"

typedef struct {
    unsigned vouched; /* the kinds of event that its origins would have told of */
    double cap;       /* NAN where Truffle has none, or may have none */
    char *source;     /* the first that was told */
    JtTop *sources;   /* only where the row can add up namesakes */
    char *given_up;   /* why Truffle compiles it no more, or NULL */
    char *given_up_source;
} JtCallTarget;

/* Takes any event, repeated or not. Makes the call target if it is NULL. */
void jt_call_target_add(JtCallTarget **target, const JtJitEvent *event);
/* That of the namesake that was given up on, or else the commonest. NULL if none is known. */
const char *jt_call_target_source(const JtCallTarget *target);
/* It may be NULL. */
void jt_call_target_free(JtCallTarget *target);

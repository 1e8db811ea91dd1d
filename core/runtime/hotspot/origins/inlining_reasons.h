/* HotSpot's reasons for inlining a call or not, in plain words. */
#pragma once

typedef struct {
    const char *words; /* part of what HotSpot says */
    const char *flag;  /* what governs it, or NULL */
    const char *meaning;
} JtInliningReason;

/* NULL for a reason that is not known, or NULL. */
const JtInliningReason *jt_inlining_reason(const char *reason, const char *compiler);

/* What a piece of text means to the eye. The terminal picks the colours, or does without. */
#pragma once

typedef enum {
    JT_STYLE_PLAIN,
    JT_STYLE_DIM,
    JT_STYLE_STRONG,
    JT_STYLE_ACCENT, /* something in progress, a key, a bar */
    JT_STYLE_GOOD,
    JT_STYLE_WARNING,
    JT_STYLE_BAD,
    JT_STYLE_HEADING,
    JT_STYLE_SELECTED,
    JT_STYLE_COUNT,
} JtStyle;

/* The splits pane's columns. */
#pragma once

enum {
    JT_SPLITS_SPLITS,
    JT_SPLITS_REFUSED,
    JT_SPLITS_RATE,
    JT_SPLITS_VERDICT,
    JT_SPLITS_TIMELINE,
    JT_SPLITS_REASON,
    JT_SPLITS_SITE,
    JT_SPLITS_FINAL,
    JT_SPLITS_LATEST_SITE,
    JT_SPLITS_FORCED,
    JT_SPLITS_POLYMORPHIC,
    JT_SPLITS_NAME,
};

/* The place of that table among a row's details. */
enum { JT_SPLITS_SITES };

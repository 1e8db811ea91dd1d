/* What `jittop check` has seen of each target over many samples: the latest snapshot, with every alert so far and
 * the verdict on them all. */
#pragma once

#include "core/collect/plugin.h"

typedef struct {
    JtSnapshot *snapshot;
    bool read; /* some pane that tells of its JIT has had data, or it came judged, so that "no alert" means something */
} JtTallyEntry;

typedef struct {
    const JtPlugin *const *plugins;
    GPtrArray *entries; /* of JtTallyEntry, in the order in which the targets appeared */
    GHashTable *by_id;  /* the same entries */
} JtTally;

JtTally *jt_tally_new(const JtPlugin *const *plugins);
void jt_tally_free(JtTally *tally);
/* Takes in one sample. */
void jt_tally_add(JtTally *tally, const GPtrArray *snapshots);

bool jt_tally_has_alerts(const JtTally *tally);
/* Fails with the reason if nothing could be read from some target. One that a server lists but nobody has opened counts
 * only if no other was read. */
bool jt_tally_check_read(const JtTally *tally, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtTally, jt_tally_free)

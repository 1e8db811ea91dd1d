/* Runs the plugins over the scrapes of a service's own metrics, as if jittop had read each page when it was scraped. */
#pragma once

#include "core/collect/settings.h"
#include "core/metrics/page.h"

typedef struct JtRerun JtRerun;

/* It copies the identity. */
JtRerun *jt_rerun_new(const JtIdentity *identity, const JtSettings *settings);
void jt_rerun_free(JtRerun *rerun);

/* Takes one look, at a scrape that is later than any before. Where the identity says when the JVM started, a scrape of
 * another run at the same address is passed over, and then this is false. */
bool jt_rerun_look(JtRerun *rerun, const JtMetricPage *scrape, JtMoment then);
/* The latest look, which has every pane; or NULL. It is gone once a later run has been seen. */
const JtSnapshot *jt_rerun_latest(const JtRerun *rerun);

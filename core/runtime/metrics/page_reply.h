/* From an HTTP reply to a page of metrics, or to the reason why it is none. */
#pragma once

#include "core/metrics/mappings.h"
#include "core/metrics/page.h"
#include "core/net/reply.h"

/* Which series to keep. */
typedef struct {
    const JtMappings *mappings;
    const JtSelector *selector; /* or NULL */
} JtPageFilter;

/* Whether it is meant as metrics, even in a format that jittop does not read. */
bool jt_reply_is_page(const JtHttpReply *reply);

/* For such a reply, whose body it uses up. *damage becomes why the page is only a part, or NULL.
 * It fails unless the page is of use and of one process. The message is to follow the page's URL. */
JtMetricPage *jt_reply_read_page(JtHttpReply *reply, const JtPageFilter *filter, char **damage, GError **error);

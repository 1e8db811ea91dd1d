/* A JVM through Jolokia. Diagnostic commands are operations of one MBean, and answer as they do over attach. */
#pragma once

#include "core/net/http.h"
#include "core/runtime/source.h"

/* Whether a reply, to any request, has the shape of Jolokia's. */
bool jt_jolokia_recognise(const json_t *reply);

/* `route` leads from the base of `http`, which is borrowed, to the agent. Asks who the JVM is.
 * Once the agent belongs to another JVM, the source is gone. */
JtSource *jt_jolokia_open(JtHttp *http, const char *route, double timeout, const JtDeadline *deadline, GError **error);

/* The request for a command of the source, and the text of the reply to it. */
json_t *jt_jolokia_request(const char *command);
char *jt_jolokia_text(const json_t *item, GError **error);

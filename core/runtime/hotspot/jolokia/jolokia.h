/* A JVM through Jolokia. Diagnostic commands are operations of one MBean, and answer as they do over attach. */
#pragma once

#include "core/runtime/runtime.h"

extern const JtAgent jt_jolokia_agent;

/* Whether a reply, to any request, has the shape of Jolokia's. */
bool jt_jolokia_recognise(const json_t *reply);

/* The request for a command of the source, and the text of the reply to it. */
json_t *jt_jolokia_request(const char *command);
char *jt_jolokia_text(const json_t *item, GError **error);

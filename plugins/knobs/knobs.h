/* What the knobs plugin offers to its own files and to the `knob` command. */
#pragma once

#include "core/collect/plugin.h"

/* A "knob.set" request. The value is a number in the knob's unit, or text as a user types it. Takes it over. */
json_t *jt_knob_request(const char *name, json_t *value);

extern const JtControl jt_knob_control;

/* The columns that a report reads of two panes that export no enum. */
#pragma once

#include "plugins/registry.h"

typedef struct {
    int from, seconds, rate, compiles;
} JtWarmupColumns;

typedef struct {
    int self, self_share, interpreted;
} JtProfileColumns;

static inline JtWarmupColumns jt_warmup_columns(void)
{
    const JtSchema *schema = jt_warmup_plugin.schema;
    return (JtWarmupColumns){
        .from = jt_schema_find(schema, "from"),
        .seconds = jt_schema_find(schema, "seconds"),
        .rate = jt_schema_find(schema, "rate"),
        .compiles = jt_schema_find(schema, "compiles"),
    };
}

static inline JtProfileColumns jt_profile_columns(void)
{
    const JtSchema *schema = jt_profile_plugin.schema;
    return (JtProfileColumns){
        .self = jt_schema_find(schema, "self"),
        .self_share = jt_schema_find(schema, "self_share"),
        .interpreted = jt_schema_find(schema, "interpreted"),
    };
}

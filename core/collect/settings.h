/* What every target of one run shares. Only the thresholds change once polling has begun. */
#pragma once

#include "core/collect/plugin.h"
#include "core/collect/thresholds.h"
#include "core/metrics/mappings.h"
#include "core/net/access.h"
#include "core/runtime/ceiling.h"
#include "core/runtime/policy.h"

/* Targets that the configuration names together. */
typedef struct {
    GPtrArray *targets; /* of char * */
    JtAccess access;
} JtGroup;

typedef struct JtSettings {
    const JtPlugin *const *plugins;
    JtPolicy policy;
    GHashTable *levels; /* JtRule -> double, where it differs from the default; NAN switches the rule off */
    JtThresholds *thresholds;
    JtMappings *mappings;    /* the policy borrows them */
    JtAccess access;         /* for every URL */
    JtAccess remote_section; /* the part of that which the configuration gave, without the command line's */
    GHashTable *groups;      /* name -> JtGroup */
    GArray *standing;        /* the ceilings that the guard sets; jt_settings_standing reads them */
    /* NULL, or told of each change that has been made, on the thread that made it. It may add notes. */
    void (*on_change)(const JtIdentity *target, const JtRequest *request, JtOutcome *outcome);
    struct JtGuardBook *guard_book; /* borrowed; NULL unless a server guards its targets */
} JtSettings;

JtSettings *jt_settings_new(const JtPlugin *const *plugins);
void jt_settings_free(JtSettings *settings);

/* Makes the group if it is new. */
JtGroup *jt_settings_group(JtSettings *settings, const char *name);
double jt_settings_level(const JtSettings *settings, const JtRule *rule);
/* For verdicts, which go on with the default when their rule raises no alert. */
double jt_settings_level_even_if_off(const JtSettings *settings, const JtRule *rule);

/* For the applications whose name contains `part`, in any letter case; "" is for all. It copies both. */
void jt_settings_add_standing(JtSettings *settings, const char *part, const JtCeiling *ceiling);
/* An application's, of JtCeiling. Of two like ones, that for its name beats that for all, and then the later wins. */
GArray *jt_settings_standing(const JtSettings *settings, const char *application);

/* These take values as users type them. */
bool jt_settings_set_interval(JtSettings *settings, const char *text, GError **error);
bool jt_settings_set_timeout(JtSettings *settings, const char *text, GError **error);
bool jt_settings_set_level(JtSettings *settings, const char *rule, const char *text, GError **error);
/* `column` is "PANE.COLUMN". */
bool jt_settings_set_threshold(JtSettings *settings, const char *column, const char *text, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtSettings, jt_settings_free)

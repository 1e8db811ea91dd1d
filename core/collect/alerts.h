/* Runs the plugins' rules and the user's thresholds over one target's snapshots. */
#pragma once

#include "core/collect/settings.h"

/* A firing alert holds while its value stays within this share of the level... */
#define JT_ALERT_MARGIN 0.1
/* ...and resolves once it has been outside for this many seconds. */
#define JT_ALERT_QUIET_SECONDS 5

/* At most this many subjects fire for one rule; the worst come first. */
#define JT_ALERTS_A_RULE 10
#define JT_ALERTS_RESOLVED_KEPT 50

typedef struct JtAlerter JtAlerter;

JtAlerter *jt_alerter_new(const JtSettings *settings);
void jt_alerter_free(JtAlerter *alerter);
/* Fills in the alerts of a snapshot that has not been shared yet. */
void jt_alerter_run(JtAlerter *alerter, JtSnapshot *snapshot);
/* The same without the rules, for a snapshot whose server has run them. */
void jt_alerter_run_thresholds(JtAlerter *alerter, JtSnapshot *snapshot);

/* For a rule's `check`: whether `value` is past the rule's level. If so, follow with jt_rule_report. */
bool jt_rule_passed(const JtRuleRun *run, const char *subject, double value);

/* What an alert is about. */
typedef struct {
    const char *subject;
    const JtRow *row;   /* behind it, of any pane; or NULL */
    const char *advice; /* what to do next; or NULL */
} JtCase;

/* The text is the evidence: what happened, in figures. */
void jt_rule_report(JtRuleRun *run, JtCase about, const char *format, ...) G_GNUC_PRINTF(3, 4);
const JtSettings *jt_rule_settings(const JtRuleRun *run);
double jt_rule_level(const JtRuleRun *run);

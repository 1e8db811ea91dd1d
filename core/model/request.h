/* A change that somebody asks of a target, and what comes of it. */
#pragma once

#include "core/model/json.h"

typedef enum {
    JT_FOR_REAL,
    JT_DRY_RUN, /* passes every guard and fills the outcome, but changes nothing */
} JtRequestMode;

/* Whether the user takes a risk for which a guard would refuse. */
typedef enum { JT_UNFORCED, JT_FORCED } JtForce;

/* Who asked. It stays in this process: no JSON and no stored format has it. */
typedef enum {
    JT_FROM_COMMAND, /* the command line: a command, or an option such as --trace */
    JT_FROM_KEY,     /* a key in the console */
    JT_FROM_HTTP,    /* a client of `jittop serve` */
    JT_FROM_CLEANUP, /* jittop itself, to undo what somebody who has left had switched on */
    JT_FROM_GUARD,   /* the guard, with nobody there to ask */
} JtRequestOrigin;

/* Tells a request from every other of this process, even from one with the same body. It is never 0. */
typedef guint64 JtTicket;

typedef struct {
    json_t *body; /* {"action": ID, "arguments": {...}, "target": a snapshot's id} */
    JtRequestMode mode;
    JtRequestOrigin origin;
    JtTicket ticket;
} JtRequest;

/* What an action says it will do, or has done. */
typedef struct {
    char *summary;
    GPtrArray *notes; /* of char *: consequences that the user should know before confirming */
    json_t *undo;     /* the body of the request that reverses it, or NULL */
    json_t *offer;    /* the body of a request that would work instead, or force what this leaves out; or NULL */
    json_t *binding;  /* of a dry run: more arguments, which tie the request to just what it describes; or NULL */
} JtOutcome;

/* An undo that has this member is run when the jittop that made the change ends. */
#define JT_ON_EXIT "on_exit"

/* The body of a request, with no target yet. Takes over `arguments`. */
json_t *jt_request_new(const char *action, json_t *arguments);

/* A request with a new ticket. It borrows `body`. Any thread may call. */
JtRequest jt_request_issue(json_t *body, JtRequestMode mode, JtRequestOrigin origin);

/* Members of its body, or NULL. */
const char *jt_request_action(const JtRequest *request);
const char *jt_request_target(const JtRequest *request);
const json_t *jt_request_arguments(const JtRequest *request);
/* Whether its arguments say "on": false. */
bool jt_request_switches_off(const JtRequest *request);

/* Whether the change is a switch that whoever turned it on must turn off before leaving. */
bool jt_outcome_is_undone_on_exit(const JtOutcome *outcome);
void jt_outcome_note(JtOutcome *outcome, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The `result` of a reply, in the shape that docs/serve.md fixes. */
json_t *jt_outcome_json(const JtOutcome *outcome, JtRequestMode mode);
void jt_outcome_clear(JtOutcome *outcome);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JtOutcome, jt_outcome_clear)

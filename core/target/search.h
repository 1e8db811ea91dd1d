/* The requests by which finder.c looks for a service, and the message for when it has found none. The message starts
 * with what the URL itself answered, and names any other route whose status it quotes. */
#pragma once

#include "core/net/http.h"

typedef enum {
    JT_ASKED_AS_TYPED,
    JT_ASKED_FOR_PAGE, /* at a usual route */
    JT_ASKED_FOR_API,  /* at a route that only one kind of server has */
} JtAsked;

typedef struct {
    JtHttp *http;
    double timeout;
    JtDeadline deadline;
    GPtrArray *attempts;     /* those that led nowhere */
    bool has_typed;          /* the URL itself is among them */
    bool is_over;            /* the server cannot be reached, or the time is up */
    bool has_wrong_password; /* a few more tries with it could lock the user's account */
} JtSearch;

JtSearch jt_search_begin(JtHttp *http, double timeout, const atomic_bool *cancelled);
void jt_search_end(JtSearch *search);

bool jt_search_may_ask(const JtSearch *search, JtAsked asked);
/* False if there was no reply, or it may not ask. */
bool jt_search_ask(JtSearch *search, JtAsked asked, const char *route, JtHttpReply *reply);
/* For a request that the caller has made itself. `failure` counts only if the reply has no status. */
void jt_search_note(JtSearch *search, JtAsked asked, const char *route, const JtHttpReply *reply,
                    const GError *failure);

/* `advice` is for a server that merely has no such route, and may be NULL. */
void jt_search_explain(const JtSearch *search, const char *advice, GError **error);
/* Adds to an error what has kept jittop from a route that might have served, if anything has. */
void jt_search_add_obstacle(const JtSearch *search, GError *error);

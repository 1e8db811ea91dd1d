#include "core/target/search.h"

typedef struct {
    JtAsked asked;
    char *path; /* from the server's root, without a query */
    int status; /* 0 if there was no reply */
    JtErrorCode code;
    char *account;       /* what follows the URL; without a reply, the whole message */
    const char *way_out; /* or NULL */
} Attempt;

static void free_attempt(void *data)
{
    Attempt *attempt = data;
    g_free(attempt->path);
    g_free(attempt->account);
    g_free(attempt);
}

JtSearch jt_search_begin(JtHttp *http, double timeout, const atomic_bool *cancelled)
{
    return (JtSearch){
        .http = http,
        .timeout = timeout,
        .deadline = jt_deadline(timeout, cancelled),
        .attempts = g_ptr_array_new_with_free_func(free_attempt),
    };
}

void jt_search_end(JtSearch *search)
{
    jt_http_allow_other_origins(search->http, true);
    g_ptr_array_unref(search->attempts);
}

/* A login server that cannot be reached from here must not hide a route that needs no login. */
static void note_failure(JtSearch *search, const JtHttpReply *reply)
{
    bool is_first = search->attempts->len == 0;
    bool was_led_away = reply->location && !strstr(reply->location, jt_http_host(search->http));
    if (was_led_away) {
        jt_http_allow_other_origins(search->http, false);
        search->deadline = jt_deadline(search->timeout, search->deadline.cancelled);
    }
    search->is_over = (is_first && !reply->redirect) || jt_deadline_passed(&search->deadline);
}

void jt_search_note(JtSearch *search, JtAsked asked, const char *route, const JtHttpReply *reply, const GError *failure)
{
    Attempt *attempt = g_new0(Attempt, 1);
    attempt->asked = asked;
    attempt->path = g_strdup_printf("%s%.*s", jt_http_path(search->http), (int)strcspn(route, "?"), route);
    attempt->status = reply->status;
    if (reply->status) {
        attempt->code = jt_http_reply_code(reply);
        attempt->account = jt_http_reply_describe(reply);
        attempt->way_out = jt_http_reply_way_out(reply);
    } else {
        attempt->code = failure->code;
        attempt->account = g_strdup(failure->message);
        note_failure(search, reply);
    }
    bool is_turned_down = reply->status == 401 && reply->credentials == JT_CREDENTIALS_SENT;
    if (is_turned_down && reply->wants_password && jt_http_has_password(search->http))
        search->has_wrong_password = true;
    search->has_typed |= asked == JT_ASKED_AS_TYPED;
    g_ptr_array_add(search->attempts, attempt);
}

bool jt_search_may_ask(const JtSearch *search, JtAsked asked)
{
    return !search->is_over && (!search->has_wrong_password || asked == JT_ASKED_AS_TYPED);
}

bool jt_search_ask(JtSearch *search, JtAsked asked, const char *route, JtHttpReply *reply)
{
    if (!jt_search_may_ask(search, asked))
        return false;
    g_autoptr(GError) failure = NULL;
    if (asked == JT_ASKED_FOR_API)
        jt_http_call(search->http, route, NULL, &search->deadline, reply, &failure);
    else if (jt_http_get(search->http, route, JT_PAGE_TYPES, &search->deadline, reply, &failure))
        jt_http_reply_parse_small_json(reply);
    jt_search_note(search, asked, route, reply, failure);
    return !failure;
}

static const Attempt *find_typed(const JtSearch *search)
{
    for (guint i = 0; i < search->attempts->len; i++) {
        const Attempt *attempt = search->attempts->pdata[i];
        if (attempt->asked == JT_ASKED_AS_TYPED)
            return attempt;
    }
    return NULL;
}

/* Whether something seems to be at that route, which has not let jittop read it. An answer like the `usual` one tells
 * nothing of the route. */
static bool is_obstacle(const Attempt *attempt, const Attempt *usual)
{
    if (attempt->status == 404 || g_str_equal(attempt->account, usual->account))
        return false;
    if (attempt->asked == JT_ASKED_FOR_PAGE)
        return true;
    return attempt->code == JT_ERROR_PERMISSION || attempt->status / 100 == 5;
}

static const Attempt *find_obstacle(const JtSearch *search, JtAsked asked, const Attempt *usual)
{
    for (guint i = 0; i < search->attempts->len; i++) {
        const Attempt *attempt = search->attempts->pdata[i];
        if (attempt->asked == asked && is_obstacle(attempt, usual))
            return attempt;
    }
    return NULL;
}

static void append_obstacle(GString *message, const Attempt *obstacle)
{
    g_string_append_printf(message, "%s%s %s", obstacle->path, obstacle->status ? "" : ":", obstacle->account);
    if (obstacle->way_out)
        g_string_append_printf(message, "; %s", obstacle->way_out);
}

static char *list_pages(const JtSearch *search)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < search->attempts->len; i++) {
        const Attempt *attempt = search->attempts->pdata[i];
        if (attempt->asked == JT_ASKED_FOR_PAGE)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", attempt->path);
    }
    return g_string_free(list, FALSE);
}

void jt_search_explain(const JtSearch *search, const char *advice, GError **error)
{
    const Attempt *typed = find_typed(search);
    if (!typed || !typed->status) {
        const Attempt *failed = typed ? typed : search->attempts->pdata[search->attempts->len - 1];
        g_set_error_literal(error, JT_ERROR, (int)failed->code, failed->account);
        return;
    }
    g_autofree char *pages = list_pages(search);
    /* A URL under which no page was sought is that of a page, so only its own answer matters. */
    const Attempt *obstacle = find_obstacle(search, JT_ASKED_FOR_PAGE, typed);
    if (!obstacle && *pages && !typed->way_out)
        obstacle = find_obstacle(search, JT_ASKED_FOR_API, typed);

    g_autoptr(GString) message = g_string_new(NULL);
    g_string_printf(message, "%s%s %s", jt_http_origin(search->http), typed->path, typed->account);
    if (obstacle) {
        append_obstacle(g_string_append(message, ", and "), obstacle);
    } else if (typed->way_out) {
        g_string_append_printf(message, "; %s", typed->way_out);
    } else {
        if (*pages)
            g_string_append_printf(message, ", and there are no metrics at %s", pages);
        g_string_append(message, "; give the URL of a metrics page, `jittop serve`, Prometheus or Jolokia");
        if (*jt_http_path(search->http))
            g_string_append_printf(message, ", or let %s find the usual paths", jt_http_origin(search->http));
        if (advice)
            g_string_append_printf(message, ". %s", advice);
    }
    g_set_error_literal(error, JT_ERROR, (int)(obstacle ? obstacle->code : typed->code), message->str);
}

void jt_search_add_obstacle(const JtSearch *search, GError *error)
{
    const Attempt *obstacle = find_obstacle(search, JT_ASKED_FOR_API, search->attempts->pdata[0]);
    if (!obstacle)
        return;
    GString *message = g_string_append(g_string_new(error->message), ". Besides, ");
    append_obstacle(message, obstacle);
    g_free(error->message);
    error->message = g_string_free(message, FALSE);
}

/* The way to one JVM. Diagnostic commands pass its guard, and it keeps the replies of those that only read. */
#pragma once

#include "core/runtime/context.h"
#include "core/runtime/hotspot/attach/attach.h"
#include "core/runtime/hotspot/commands/distant_jvm.h"

/* Even an idle compiler's figures are read again this often. */
#define JT_MAX_IDLE_SECONDS 10

#define JT_BY_MEMORY "memory" /* the route */
#define JT_NO_ATTACH "this needs the JVM's attach socket, which --no-attach forbids"

/* For a file, both `jvm` and `distant` are NULL, and every command fails. */
typedef struct {
    const JtContext *context;
    JtJvm *jvm; /* on this host */
    JtAttach attach;
    JtDistantJvm *distant;
    double jit_idle; /* seconds since the compiler last did anything, up to a limit: a `max_age` for its figures */

    GHashTable *replies; /* by command */
    GError *unanswered;  /* a command of this look timed out, so the rest fail at once */
    double silent_until; /* on the looks' clock: later looks fail at once too, while its memory answers */
    GError *barred;      /* why attaching was last found to be impossible */
    bool has_acted;      /* the last look may have changed the JVM */
    double jit_work;     /* a sum that moves whenever the compiler does */
    double jit_active_at;
} JtLink;

/* Takes over `jvm`, which may be NULL. */
void jt_link_init(JtLink *link, const JtContext *context, JtJvm *jvm);
void jt_link_clear(JtLink *link);

/* Starts a look. */
bool jt_link_refresh(JtLink *link, GError **error);

/* Whether diagnostic commands may be sent at all, and if not, why. */
bool jt_link_may_send(const JtLink *link, GError **error);

/* Sends a diagnostic command, every time. */
char *jt_link_run(JtLink *link, const char *command, GError **error);

/* The reply to a command that only reads. One up to `max_age` seconds old is used again, and so is one from this
 * look. Once the JVM has said that it lacks the command, it is not asked again. */
char *jt_link_query(JtLink *link, const char *command, double max_age, GError **error);

/* Starts a reading of the JVM's memory, which has as long as a command would. NULL where that is not open. */
JtPeeker *jt_link_begin_peeking(const JtLink *link);

static inline bool jt_link_reads_memory(const JtLink *link)
{
    return link->jvm && link->jvm->reads_memory;
}

static inline bool jt_link_is_running(const JtLink *link)
{
    return link->jvm || link->distant;
}

static inline bool jt_link_has_mbeans(const JtLink *link)
{
    return link->distant && link->distant->has_mbeans;
}

/* The route that commands take. */
static inline const char *jt_link_route(const JtLink *link)
{
    return link->distant ? link->distant->route : "attach";
}

static inline const JtIdentity *jt_link_identity(const JtLink *link)
{
    return &link->context->source->identity;
}

/* 8, 11, 21 and so on; 0 if unknown. */
static inline int jt_link_release(const JtLink *link)
{
    return jt_java_release(jt_link_identity(link)->version);
}

/* NULL unless the JVM runs on this host. */
static inline JtProcess *jt_link_process(const JtLink *link)
{
    return link->context->source->process;
}

/* Its hsperfdata, or NULL. */
static inline const JtPerfData *jt_link_counters(const JtLink *link)
{
    return link->jvm ? link->jvm->counters : NULL;
}

/* These two are NAN without hsperfdata. */

static inline double jt_link_total_compiles(const JtLink *link)
{
    return jt_perfdata_number(jt_link_counters(link), "sun.ci.totalCompiles");
}

/* NAN without counters. */
static inline double jt_link_loaded_classes(const JtLink *link)
{
    return jt_perfdata_number(jt_link_counters(link), "java.cls.loadedClasses");
}

static inline double jt_link_total_bailouts(const JtLink *link)
{
    return link->jvm ? jt_jvm_total_bailouts(link->jvm) : NAN;
}

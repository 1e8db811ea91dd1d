#include "core/runtime/hotspot/logs/lineage.h"

#include "core/model/text.h"

#include <string.h>

#define METHOD_SLOTS (1 << 15)
#define NAME_SLOTS (1 << 13)
/* So many compiles can begin during a long one. */
#define TOLD_SLOTS (1 << 16)
/* Overloads of one size, and failures that -Xlog leaves out, look like a new class now and then. */
#define RESTARTS_TO_BELIEVE 3
#define RESTARTS_TO_AN_ENDING 4
/* Threads write a little out of order. */
#define DISORDER_SECONDS 5
/* With both -XX:+PrintCompilation and -Xlog, each compile has two lines this close together. */
#define ECHO_SECONDS 0.01

/* A name with one size of bytecode, and its latest compile that is not OSR. */
typedef struct {
    guint64 key;
    double id;
    float tier;
    guint32 generation; /* of its class, at that compile */
    guint32 restarts;   /* compiles that began anew although the latest code stood */
    guint32 endings;    /* times that the latest code failed or was thrown away */
    bool stands;
} Method;

/* A class or a method, once a second class of that name is known. */
typedef struct {
    guint64 key;
    guint32 generation;
    double first_id; /* of a compile in that generation */
} Name;

/* A compile that has had a line. */
typedef struct {
    double time;
    guint32 id;        /* plus one, so that an empty slot is of none */
    guint16 bytecodes; /* these two only in their low bits */
    guint8 run;
    bool ended;
} Told;

/* A key has one slot in its table, and takes it from any other. That loses evidence, but makes none up. */
struct JtLineage {
    guint run;
    double lowest_id, highest_id, latest_time; /* of this run's compiles */
    bool tells_of_invalidations;
    bool has_generations; /* in this run. Most logs have none, and are spared two lookups a line */
    /* Methods lie in the order in which their slots were taken, so that a few thousand stay in the processor's cache.
     */
    guint16 method_of_slot[METHOD_SLOTS]; /* 0 while it is free */
    guint16 slots_taken;
    Method methods[1 + METHOD_SLOTS];
    Name classes[NAME_SLOTS], names[NAME_SLOTS];
    Told told[TOLD_SLOTS];
};

typedef struct {
    guint64 class, name, method;
    guint method_slot; /* the same in every run, so that fewer slots are touched */
} Keys;

static void forget_run(JtLineage *lineage)
{
    lineage->lowest_id = NAN;
    lineage->highest_id = NAN;
    lineage->latest_time = NAN;
    lineage->has_generations = false;
}

JtLineage *jt_lineage_new(void)
{
    JtLineage *lineage = g_new0(JtLineage, 1);
    forget_run(lineage);
    return lineage;
}

void jt_lineage_free(JtLineage *lineage)
{
    g_free(lineage);
}

/* A queue holds compiles back, so a low id alone proves nothing. */
static bool begins_run(const JtLineage *lineage, const JtJitEvent *event)
{
    if (!(event->id < lineage->highest_id))
        return false;
    double elapsed = event->time - lineage->latest_time;
    if (elapsed < -DISORDER_SECONDS || (elapsed < -ECHO_SECONDS && event->time < lineage->latest_time / 2))
        return true;
    return event->id == lineage->lowest_id && !(elapsed >= 0 && elapsed < ECHO_SECONDS);
}

void jt_lineage_end_run(JtLineage *lineage)
{
    lineage->run += !isnan(lineage->highest_id);
    forget_run(lineage);
}

static void follow_run(JtLineage *lineage, const JtJitEvent *event)
{
    if (begins_run(lineage, event))
        jt_lineage_end_run(lineage);
    if (!(event->id >= lineage->lowest_id))
        lineage->lowest_id = event->id;
    if (!(event->id <= lineage->highest_id))
        lineage->highest_id = event->id;
    if (event->time > lineage->latest_time || isnan(lineage->latest_time))
        lineage->latest_time = event->time;
}

/* 0 for what is unknown or absurd. */
static guint32 whole(double number)
{
    return number >= 0 && number < G_MAXINT ? (guint32)number : 0;
}

static Keys keys_of(const JtLineage *lineage, const JtJitEvent *event)
{
    const char *member = strchrnul(event->method, ':');
    guint64 size = whole(event->bytecodes);
    Keys keys;
    guint64 class = jt_text_hash(event->method, member - event->method);
    guint64 name = jt_hash_mix(class, jt_text_hash(member, strlen(member)));
    guint64 method = jt_hash_mix(name, size);
    keys.class = jt_hash_mix(class, lineage->run);
    keys.name = jt_hash_mix(name, lineage->run);
    keys.method = jt_hash_mix(method, lineage->run);
    keys.method_slot = method % METHOD_SLOTS;
    return keys;
}

static guint32 generation_of(const JtLineage *lineage, const Name *table, guint64 key)
{
    if (!lineage->has_generations)
        return 0;
    const Name *name = &table[key % NAME_SLOTS];
    return name->key == key ? name->generation : 0;
}

static void set_generation(Name *table, guint64 key, guint32 generation, double id)
{
    table[key % NAME_SLOTS] = (Name){.key = key, .generation = generation, .first_id = id};
}

/* Ids are given as compiles are queued, so one of an earlier class can start late. */
static bool is_of_earlier_class(const JtLineage *lineage, const Keys *keys, const JtJitEvent *event)
{
    const Name *class = &lineage->classes[keys->class % NAME_SLOTS];
    return lineage->has_generations && class->key == keys->class && event->id < class->first_id;
}

/* A method whose code stands is compiled again only at a higher tier. Two compiles at the top tier are left out, since
 * that is also how a failure looks in a log that does not tell of it. */
static bool is_restart(const Method *method, const JtJitEvent *event)
{
    if (!method->stands || event->id <= method->id || event->tier == 4)
        return false;
    return !(event->tier > method->tier);
}

static bool restarts_as_a_rule(const Method *method)
{
    return method->restarts >= RESTARTS_TO_BELIEVE && method->restarts / RESTARTS_TO_AN_ENDING >= method->endings;
}

/* The first method that restarts begins a generation of its class, and the others then join it. */
static void follow_code(JtLineage *lineage, const Keys *keys, const JtJitEvent *event)
{
    guint16 *index = &lineage->method_of_slot[keys->method_slot];
    if (!*index)
        *index = ++lineage->slots_taken;
    Method *method = &lineage->methods[*index];
    if (method->key != keys->method)
        *method = (Method){.key = keys->method};
    guint32 generation = generation_of(lineage, lineage->classes, keys->class);
    if (lineage->tells_of_invalidations && is_restart(method, event)) {
        method->restarts++;
        if (restarts_as_a_rule(method) && method->generation == generation) {
            set_generation(lineage->classes, keys->class, ++generation, event->id);
            lineage->has_generations = true;
        }
    }
    method->id = event->id;
    method->tier = (float)event->tier;
    method->generation = generation;
    method->stands = true;
}

static void place_compile(JtLineage *lineage, JtJitEvent *event)
{
    follow_run(lineage, event);
    Keys keys = keys_of(lineage, event);
    event->run = lineage->run;
    if (is_of_earlier_class(lineage, &keys, event)) {
        event->identity = jt_text_hash((const char *)&event->id, sizeof event->id); /* which class is not known */
        return;
    }
    if (!event->osr)
        follow_code(lineage, &keys, event);
    guint32 generation = generation_of(lineage, lineage->classes, keys.class);
    event->identity = ((guint64)lineage->run << 32 | generation) + 1;
    event->newcomer = generation > 0 && generation != generation_of(lineage, lineage->names, keys.name);
    if (event->newcomer)
        set_generation(lineage->names, keys.name, generation, event->id);
}

static void end_code(JtLineage *lineage, const JtJitEvent *event)
{
    Keys keys = keys_of(lineage, event);
    Method *method = &lineage->methods[lineage->method_of_slot[keys.method_slot]];
    if (method->key != keys.method || method->id != event->id || !method->stands)
        return;
    method->stands = false;
    method->endings++;
}

void jt_lineage_place(JtLineage *lineage, JtJitEvent *event)
{
    lineage->tells_of_invalidations |= event->kind == JT_JIT_INVALIDATED;
    if (event->kind == JT_JIT_COMPILED)
        place_compile(lineage, event);
    else
        end_code(lineage, event);
}

/* A compile's end follows its start at any distance, and -Xlog's line follows PrintCompilation's at once. */
static bool has_told(const JtLineage *lineage, const Told *told, const JtJitEvent *event, JtCompileMoment moment)
{
    bool is_same = told->id == whole(event->id) + 1 && told->run == (guint8)lineage->run &&
                   told->bytecodes == (guint16)whole(event->bytecodes);
    if (!is_same || told->ended)
        return false;
    bool is_latest = !(lineage->latest_time - told->time >= ECHO_SECONDS); /* or it is the next JVM's */
    return moment == JT_AT_END || (is_latest && fabs(event->time - told->time) < ECHO_SECONDS);
}

void jt_lineage_place_line(JtLineage *lineage, JtJitEvent *event, JtCompileMoment moment)
{
    if (event->kind != JT_JIT_COMPILED) {
        jt_lineage_place(lineage, event);
        return;
    }
    Told *told = &lineage->told[whole(event->id) % TOLD_SLOTS];
    event->repeated = has_told(lineage, told, event, moment);
    if (event->repeated)
        event->run = lineage->run;
    else
        place_compile(lineage, event);
    *told = (Told){
        .time = event->time,
        .id = whole(event->id) + 1,
        .run = (guint8)lineage->run,
        .bytecodes = (guint16)whole(event->bytecodes),
        .ended = moment == JT_AT_END,
    };
}

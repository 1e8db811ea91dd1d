#include "core/runtime/hotspot/profile/profiler.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/origins/origins.h"

/* Samples for each second of a thread's CPU. It is no multiple of any common timer, which it would keep meeting. */
#define RATE 83
G_STATIC_ASSERT(RATE < JT_SAMPLER_ROOM);
/* A recording asks for the profile every 10 s. */
#define LINGER_SECONDS 15
/* Below an interpreted frame's pointer lie its sender's stack pointer, its own last one, and then its method. */
#define METHOD_BELOW_FRAME (3 * sizeof(JtAddress))

#define NOT_JAVA "(JVM or native code)"
#define UNNAMED "(Java code that cannot be named)"

typedef struct {
    JtProfiler *profiler;
    JtPeeker *peeker;
    JtAddressRange interpreter;
} Reading;

void jt_profiler_init(JtProfiler *profiler, const JtLink *link, JtCodeTracker *code)
{
    *profiler = (JtProfiler){.link = link, .code = code};
}

void jt_profiler_stop(JtProfiler *profiler)
{
    profiler->code->names_all = false;
    g_clear_pointer(&profiler->threads, jt_sampled_threads_free);
    g_clear_pointer(&profiler->names, jt_interpreted_names_free);
}

void jt_profiler_clear(JtProfiler *profiler)
{
    jt_profiler_stop(profiler);
    g_clear_error(&profiler->refusal);
}

static void begin_round(const JtProfiler *profiler)
{
    double unloaded = jt_perfdata_number(jt_link_counters(profiler->link), "java.cls.unloadedClasses");
    jt_interpreted_names_begin(profiler->names, unloaded);
}

static void review_threads(JtProfiler *profiler)
{
    const JtLink *link = profiler->link;
    if (!jt_sampled_threads_review(profiler->threads, link->jvm, jt_link_begin_peeking(link), &profiler->refusal)) {
        profiler->refused_at = link->context->look.now.seconds;
        jt_profiler_stop(profiler);
    }
}

bool jt_profiler_want(JtProfiler *profiler, GError **error)
{
    const JtContext *context = profiler->link->context;
    if (!jt_code_tracker_follow(profiler->code))
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "its memory is not read");
    profiler->wanted_at = context->look.now.seconds;
    /* The samplers of another JVM may have had all the room, or a setting may have been changed. */
    if (profiler->wanted_at - profiler->refused_at > LINGER_SECONDS)
        g_clear_error(&profiler->refusal);
    if (!profiler->threads && !profiler->refusal) {
        profiler->threads = jt_sampled_threads_new(RATE / fmax(context->policy.interval, 1));
        profiler->code->names_all = true;
        profiler->names = jt_interpreted_names_new(profiler->link->jvm->vm, jt_link_begin_peeking(profiler->link));
        begin_round(profiler);
        review_threads(profiler);
    }
    return !profiler->refusal || jt_fail_again(error, profiler->refusal);
}

static void place_in_compiled_code(const Reading *reading, JtAddress instruction, JtFrame *frame, JtJitEvent *event)
{
    const JtNmethod *nmethod = NULL;
    JtBlockKind kind = jt_code_map_find(reading->profiler->code->map, instruction, &nmethod);
    if (kind == JT_BLOCK_NMETHOD) {
        *frame = (JtFrame){.method = nmethod->method.name, .type = JT_FRAME_COMPILED};
        event->tier = nmethod->header.tier;
    } else {
        *frame = (JtFrame){.method = kind == JT_BLOCK_OTHER ? NOT_JAVA : UNNAMED, .type = JT_FRAME_OTHER};
    }
}

static void tell_sample(const JtCpuSample *sample, void *data)
{
    const Reading *reading = data;
    const JtLink *link = reading->profiler->link;
    JtJitEvent event = jt_jit_event(JT_JIT_SAMPLE, &jt_from_perf, 0);
    JtFrame frame;
    if (sample->instruction >= reading->interpreter.start && sample->instruction < reading->interpreter.end) {
        JtAddress method = jt_cpu_sample_word(sample, sample->frame - METHOD_BELOW_FRAME);
        const char *name = jt_interpreted_names_find(reading->profiler->names, link->jvm->vm, reading->peeker, method);
        frame = (JtFrame){.method = name ? name : UNNAMED, .type = JT_FRAME_INTERPRETED};
    } else {
        place_in_compiled_code(reading, sample->instruction, &frame, &event);
    }
    frame.hash = jt_text_hash(frame.method, strlen(frame.method));
    event.frames = &frame;
    event.depth = 1;
    jt_jit_emit(jt_event_merger_sink(link->context->events), &event);
}

void jt_profiler_read(JtProfiler *profiler)
{
    const JtLink *link = profiler->link;
    if (!profiler->threads)
        return;
    double linger = fmax(LINGER_SECONDS, 2 * link->context->policy.interval);
    if (link->context->look.now.seconds - profiler->wanted_at > linger || !jt_code_tracker_follow(profiler->code)) {
        jt_profiler_stop(profiler);
        return;
    }
    Reading reading = {.profiler = profiler, .peeker = jt_link_begin_peeking(link)};
    reading.interpreter = jt_vm_interpreter(link->jvm->vm, reading.peeker);
    begin_round(profiler);
    jt_sampled_threads_drain(profiler->threads, tell_sample, &reading);
    review_threads(profiler);
}

const char *jt_profiler_caveat(const JtProfiler *profiler)
{
    if (profiler->threads && jt_sampled_threads_missed(profiler->threads) > 0)
        return "too many threads run for all to be sampled at once; --exact adds callers";
    return "a compiled method includes what was inlined into it; --exact adds callers";
}

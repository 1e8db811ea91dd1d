#include "core/runtime/hotspot/profile/profiler.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/origins/origins.h"

/* Samples for each second of a thread's CPU. It is no multiple of any common timer, which it would keep meeting. */
#define RATE 83
G_STATIC_ASSERT(RATE < JT_SAMPLER_ROOM);
/* A recording asks for the profile every 10 s. */
#define LINGER_SECONDS 15
/* Below an interpreted frame's pointer lie its sender's stack pointer, its own last one, and then its method.
 * That is so on x86-64 and on arm64. */
#define METHOD_BELOW_FRAME (3 * sizeof(JtAddress))

#define NOT_JAVA "(JVM or native code)"
#define UNNAMED "(Java code that cannot be named)"

typedef struct {
    JtProfiler *profiler;
    JtPeeker *peeker;
    JtAddressRange interpreter;
    double most_bytecodes; /* that a method can have and be compiled */
} Reading;

void jt_profiler_init(JtProfiler *profiler, const JtLink *link, JtCodeTracker *code)
{
    *profiler = (JtProfiler){.link = link, .code = code, .wanted_at = {-INFINITY, -INFINITY}};
}

void jt_profiler_stop_profile(JtProfiler *profiler)
{
    profiler->wanted_at[JT_PROFILE] = -INFINITY;
    profiler->code->names_all = false;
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

bool jt_profiler_want(JtProfiler *profiler, JtSampleDetail detail, GError **error)
{
    const JtContext *context = profiler->link->context;
    if (!jt_code_tracker_follow(profiler->code))
        return jt_fail(error, JT_ERROR_UNSUPPORTED, "its memory is not read");
    JtMachine machine = profiler->link->jvm->vm->machine;
    if (machine != JT_OWN_MACHINE)
        return jt_fail(error, JT_ERROR_UNSUPPORTED,
                       "its code is for %s and this jittop's for %s, so the kernel's samples would show an emulator",
                       jt_machine_name(machine), jt_machine_name(JT_OWN_MACHINE));
    profiler->wanted_at[detail] = context->look.now.seconds;
    /* The samplers of another JVM may have had all the room, or a setting may have been changed. */
    if (context->look.now.seconds - profiler->refused_at > LINGER_SECONDS)
        g_clear_error(&profiler->refusal);
    if (!profiler->threads && !profiler->refusal) {
        profiler->threads = jt_sampled_threads_new(RATE / fmax(context->policy.interval, 1));
        profiler->names = jt_interpreted_names_new(profiler->link->jvm->vm, jt_link_begin_peeking(profiler->link));
        begin_round(profiler);
        review_threads(profiler);
    }
    if (profiler->threads && detail == JT_PROFILE)
        profiler->code->names_all = true;
    return !profiler->refusal || jt_fail_again(error, profiler->refusal);
}

/* Where a sample fell. */
typedef struct {
    JtFrameType type;
    const JtJavaMethod *method; /* NULL if it is not Java code, or cannot be named */
    double tier;
} Place;

static Place find_place(const Reading *reading, const JtCpuSample *sample)
{
    const JtProfiler *profiler = reading->profiler;
    if (sample->instruction >= reading->interpreter.start && sample->instruction < reading->interpreter.end) {
        JtAddress address = jt_cpu_sample_word(sample, sample->frame - METHOD_BELOW_FRAME);
        const JtJavaMethod *method =
            jt_interpreted_names_find(profiler->names, profiler->link->jvm->vm, reading->peeker, address);
        return (Place){.type = JT_FRAME_INTERPRETED, .method = method, .tier = NAN};
    }
    if (!profiler->code->names_all) {
        bool is_compiled = jt_code_map_has_method_at(profiler->code->map, sample->instruction);
        return (Place){.type = is_compiled ? JT_FRAME_COMPILED : JT_FRAME_OTHER, .tier = NAN};
    }
    const JtNmethod *nmethod = NULL;
    JtBlockKind kind = jt_code_map_find(profiler->code->map, sample->instruction, &nmethod);
    if (kind == JT_BLOCK_NMETHOD)
        return (Place){.type = JT_FRAME_COMPILED, .method = &nmethod->method, .tier = nmethod->header.tier};
    return (Place){.type = kind == JT_BLOCK_OTHER ? JT_FRAME_OTHER : JT_FRAME_COMPILED, .tier = NAN};
}

static void emit(const JtLink *link, JtJitEvent event, JtFrame frame)
{
    event.frames = &frame;
    event.depth = 1;
    jt_jit_emit(jt_event_merger_sink(link->context->events), &event);
}

static void tell_spot(const Reading *reading, Place place, double weight)
{
    JtJitEvent event = jt_jit_event(JT_JIT_SPOT, &jt_from_perf, 0);
    JtFrame frame = {.type = place.type};
    event.weight = weight;
    if (place.method && place.type == JT_FRAME_INTERPRETED) {
        frame.method = place.method->name;
        event.bytecodes = place.method->bytecodes;
    }
    if (event.bytecodes > reading->most_bytecodes)
        event.cause = JT_CAUSE_TOO_LARGE;
    emit(reading->profiler->link, event, frame);
}

static void tell_profile(const Reading *reading, Place place)
{
    JtJitEvent event = jt_jit_event(JT_JIT_SAMPLE, &jt_from_perf, 0);
    JtFrame frame = {.method = place.type == JT_FRAME_OTHER ? NOT_JAVA : UNNAMED, .type = place.type};
    if (place.method)
        frame.method = place.method->name;
    else if (place.type == JT_FRAME_COMPILED)
        frame.type = JT_FRAME_OTHER;
    frame.hash = jt_text_hash(frame.method, strlen(frame.method));
    event.tier = place.tier;
    emit(reading->profiler->link, event, frame);
}

static void tell_sample(const JtCpuSample *sample, void *data)
{
    const Reading *reading = data;
    Place place = find_place(reading, sample);
    tell_spot(reading, place, 1);
    if (reading->profiler->code->names_all)
        tell_profile(reading, place);
}

/* Where nothing is compiled, a method's size is not why. */
static double read_most_bytecodes(const JtJvm *jvm)
{
    bool skips_huge = jt_jvm_flag(jvm, "DontCompileHugeMethods") > 0 && jt_jvm_flag(jvm, "UseCompiler") != 0;
    return skips_huge ? JT_HUGE_METHOD_LIMIT : INFINITY;
}

static bool is_wanted(const JtProfiler *profiler, JtSampleDetail detail)
{
    const JtContext *context = profiler->link->context;
    double linger = fmax(LINGER_SECONDS, 2 * context->policy.interval);
    return context->look.now.seconds - profiler->wanted_at[detail] <= linger;
}

void jt_profiler_read(JtProfiler *profiler)
{
    const JtLink *link = profiler->link;
    if (!profiler->threads)
        return;
    if (!is_wanted(profiler, JT_PROFILE))
        jt_profiler_stop_profile(profiler);
    bool goes_on = is_wanted(profiler, JT_PROFILE) || is_wanted(profiler, JT_SPOTS);
    if (!goes_on || !jt_code_tracker_follow(profiler->code)) {
        jt_profiler_stop(profiler);
        return;
    }
    Reading reading = {.profiler = profiler, .most_bytecodes = read_most_bytecodes(link->jvm)};
    reading.peeker = jt_link_begin_peeking(link);
    reading.interpreter = jt_vm_interpreter(link->jvm->vm, reading.peeker);
    begin_round(profiler);
    jt_sampled_threads_drain(profiler->threads, tell_sample, &reading);
    review_threads(profiler);
}

bool jt_profiler_tell_uncompiled(JtProfiler *profiler)
{
    const GArray *census = jt_code_tracker_census(profiler->code);
    if (!census)
        return false;
    Reading reading = {.profiler = profiler, .most_bytecodes = read_most_bytecodes(profiler->link->jvm)};
    for (guint i = 0; i < census->len; i++) {
        const JtNotedMethod *noted = &g_array_index(census, JtNotedMethod, i);
        if ((noted->is_huge && noted->standing.is_warm) || noted->standing.stays_interpreted)
            tell_spot(&reading, (Place){.type = JT_FRAME_INTERPRETED, .method = &noted->method}, 0);
    }
    return true;
}

const char *jt_profiler_caveat(const JtProfiler *profiler)
{
    if (profiler->threads && jt_sampled_threads_missed(profiler->threads) > 0)
        return "too many threads run for all to be sampled at once; --exact adds callers";
    return "a compiled method includes what was inlined into it; --exact adds callers";
}

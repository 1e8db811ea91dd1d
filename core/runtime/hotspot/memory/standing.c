#include "core/runtime/hotspot/memory/standing.h"

static bool is_over_cutoff(const JtVm *vm, JtPeeker *peeker, guint64 count, const char *flag)
{
    double cutoff = jt_vm_flag(vm, peeker, flag, JT_INTX_FLAG);
    return cutoff >= 0 && (double)count > cutoff;
}

/* The JVM keeps a bit, and not the reason. Its counts show the two reasons that are cutoffs. */
static const char *explain_bars(const JtVm *vm, JtPeeker *peeker, JtAddress data, guint64 bars)
{
    const JtLayout *layout = &vm->layout;
    if (!(bars & (vm->barred_from_c2 | vm->barred_from_c2_loops)))
        return NULL;
    guint64 invalidations = jt_peek_field(peeker, data, layout->method.invalidations);
    guint64 repeated_traps = jt_peek_field(peeker, data, layout->method.repeated_traps);
    if (is_over_cutoff(vm, peeker, invalidations, "PerMethodRecompilationCutoff"))
        return "C2 gave up: its code was thrown away more often than -XX:PerMethodRecompilationCutoff";
    if (is_over_cutoff(vm, peeker, repeated_traps, "PerBytecodeRecompilationCutoff"))
        return "C2 gave up: it trapped again more often than -XX:PerBytecodeRecompilationCutoff";
    if (!(bars & vm->barred_from_c2))
        return "C2 gave up on compiling one of its loops while it ran";
    if (bars & vm->barred_from_c1)
        return "C1 and C2 gave up, or it is excluded from both";
    return "C2 gave up on a compile, or it is excluded";
}

JtStanding jt_standing_read(const JtVm *vm, JtPeeker *peeker, JtAddress method)
{
    JtAddress data = jt_peek_field(peeker, method, vm->layout.method.data);
    guint64 bars = jt_peek_field(peeker, method, vm->compile_bars);
    return (JtStanding){
        .invalidations = (guint32)jt_peek_field(peeker, data, vm->layout.method.invalidations),
        .is_warm = data != 0,
        .stays_interpreted = bars & vm->barred_from_c1 && bars & vm->barred_from_c2,
        .given_up = explain_bars(vm, peeker, data, bars),
    };
}

#include "core/runtime/hotspot/stop/order.h"

#include "core/runtime/hotspot/memory/c2_compile.h"
#include "core/runtime/hotspot/stop/releases.h"

#define LOWEST_LIMIT 1
/* The JVM bars the method from C2 just after the compile has ended, unless its thread must wait for a CPU. */
#define BARRING_US (200 * G_TIME_SPAN_MILLISECOND)

/* A limit, and how high the one in force may be and still do its job. */
typedef struct {
    double limit, highest;
} Wish;

/* Each of C2's checks wants a margin of spare nodes: one "fudge factor" in the middle of peeling a loop, where giving
 * up can crash JDK 17 and 21, and two or more in the passes around it. A limit between those margins fails only the
 * latter.
 */
static Wish choose_limit(const JtStopOrder *order, JtPeeker *peeker, const JtC2Compile *compile)
{
    const Wish lowest = {.limit = LOWEST_LIMIT, .highest = LOWEST_LIMIT};
    const JtVm *vm = order->link->jvm->vm;
    if (!jt_stop_must_spare_loops(jt_link_identity(order->link)->version))
        return lowest;
    double margin = jt_vm_flag(vm, peeker, "NodeLimitFudgeFactor", JT_INT_FLAG);
    double nodes = jt_c2_compile_live_nodes(vm, peeker, &order->thread, compile);
    if (isnan(nodes + margin))
        return lowest;
    return (Wish){.limit = nodes + 1.75 * margin, .highest = nodes + 1.95 * margin};
}

bool jt_stop_order_give(JtStopOrder *order, GError **error)
{
    JtPeeker *peeker = jt_link_begin_peeking(order->link);
    JtC2Compile compile;
    if (!jt_c2_compile_read(order->link->jvm->vm, peeker, &order->thread, order->task.id, &compile))
        return jt_fail(error, JT_ERROR_TIMEOUT, "its limit of nodes was not found in the JVM's memory");
    Wish wish = choose_limit(order, peeker, &compile);
    JtPoke poke = {.thread = order->thread_id, .address = compile.limit_address, .value = (guint64)wish.limit};
    memcpy(poke.expected, compile.proofs, sizeof poke.expected);
    if ((double)compile.limit > wish.highest && !jt_poke(jt_link_process(order->link), &poke, error))
        return false;
    order->was_given = true;
    return true;
}

static bool still_runs(const JtStopOrder *order, JtPeeker *peeker)
{
    JtRunningTask now;
    return jt_running_task_read(order->link->jvm->vm, peeker, &order->thread, JT_BUILT_IN_COMPILER, &now) &&
           now.id == order->task.id;
}

/* Where the bits are unknown, the end of a compile that had the order must pass for its effect. */
static bool is_barred(const JtStopOrder *order, JtPeeker *peeker)
{
    const JtVm *vm = order->link->jvm->vm;
    if (!jt_has_field(vm->compile_bars))
        return true;
    guint32 bar = order->task.osr_bci >= 0 ? vm->barred_from_c2_loops : vm->barred_from_c2;
    return jt_peek_field(peeker, order->task.method, vm->compile_bars) & bar;
}

/* A thread that is runnable or waits for a lock may still be on its way to bar the method. */
static bool has_moved_on(const JtStopOrder *order, JtPeeker *peeker)
{
    JtRunningTask next;
    return g_get_monotonic_time() - order->ended_at > BARRING_US ||
           jt_running_task_read(order->link->jvm->vm, peeker, &order->thread, JT_BUILT_IN_COMPILER, &next);
}

JtStopProgress jt_stop_order_follow(JtStopOrder *order, GError **error)
{
    JtPeeker *peeker = jt_link_begin_peeking(order->link);
    if (!order->ended_at && still_runs(order, peeker)) {
        /* A compile that meets invokedynamic, or starts over, sets its limit anew. */
        jt_stop_order_give(order, order->was_given ? NULL : error);
        return JT_STOP_PENDING;
    }
    if (!order->ended_at)
        order->ended_at = g_get_monotonic_time();
    bool is_settled = has_moved_on(order, peeker);
    bool is_ending = jt_peek_static(peeker, order->link->jvm->vm->layout.thread.count) == 0;
    if (is_ending)
        return JT_STOP_PENDING;
    if (order->was_given && is_barred(order, peeker))
        return JT_STOP_HEEDED;
    return is_settled ? JT_STOP_OVERTAKEN : JT_STOP_PENDING;
}

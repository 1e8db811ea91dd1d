#include "core/runtime/hotspot/memory/c2_compile.h"

/* JDK 25 exports neither of these places. They are the same from 8 to 25, and the id that they lead to checks both. */
#define COMPILE_AFTER_TASK 16
#define ID_IN_COMPILE 16

/* No release exports the limit. It lies this near the start, after the two inlining sizes and one more int. */
#define SEARCHED_BYTES 256
#define INTS_BEFORE_LIMIT 3
#define INVOKEDYNAMIC_FACTOR 3

/* The count of all nodes is followed by the set of the dead ones: its length in words, its words, and its arena. */
#define DEAD_LENGTH_AFTER_NODES 8
#define DEAD_WORDS_AFTER_NODES 16
#define DEAD_ARENA_AFTER_NODES 32
#define MOST_DEAD_WORDS (1 << 16)

typedef struct {
    int count;
    JtAddress last;
} Places;

static void add_place(Places *places, JtAddress place)
{
    places->count++;
    places->last = place;
}

static bool is_on_stack(const JtJavaThread *thread, JtAddress address, size_t size)
{
    return address >= thread->stack.start && address < thread->stack.end && size <= thread->stack.end - address;
}

/* A directive can set any limit. Then only the sizes mark its place, and they must be more than zeros. */
static JtAddress find_limit(const JtVm *vm, JtPeeker *peeker, JtAddress compile)
{
    double cold_size = jt_vm_flag(vm, peeker, "MaxInlineSize", JT_INT_FLAG);
    double hot_size = jt_vm_flag(vm, peeker, "FreqInlineSize", JT_INT_FLAG);
    double usual = jt_vm_flag(vm, peeker, "MaxNodeLimit", JT_INT_FLAG);
    const size_t int_size = sizeof(guint32);
    Places with_usual = {0};
    Places with_any = {0};
    for (JtAddress at = compile + ID_IN_COMPILE + int_size; at < compile + SEARCHED_BYTES; at += int_size) {
        if ((double)jt_peek(peeker, at, int_size) != cold_size)
            continue;
        if ((double)jt_peek(peeker, at + int_size, int_size) != hot_size)
            continue;
        JtAddress place = at + INTS_BEFORE_LIMIT * int_size;
        place += place % sizeof(guint64);
        double limit = (double)jt_peek_pointer(peeker, place);
        if (limit == usual || limit == INVOKEDYNAMIC_FACTOR * usual)
            add_place(&with_usual, place);
        if (limit > 0 && limit <= G_MAXINT32)
            add_place(&with_any, place);
    }
    if (with_usual.count == 1)
        return with_usual.last;
    return with_any.count == 1 && cold_size + hot_size > 0 ? with_any.last : 0;
}

bool jt_c2_compile_read(const JtVm *vm, JtPeeker *peeker, const JtJavaThread *thread, guint32 id, JtC2Compile *compile)
{
    JtAddress env_pointer = thread->address + vm->layout.thread.env.place;
    JtAddress env = jt_peek_pointer(peeker, env_pointer);
    JtAddress compile_pointer = env + vm->layout.task.of_env.place + COMPILE_AFTER_TASK;
    if (!is_on_stack(thread, compile_pointer, sizeof(JtAddress)))
        return false;
    JtAddress address = jt_peek_pointer(peeker, compile_pointer);
    if (address % sizeof(JtAddress) != 0 || !is_on_stack(thread, address, (size_t)2 * SEARCHED_BYTES))
        return false;
    if (jt_peek(peeker, address + ID_IN_COMPILE, sizeof id) != id)
        return false;
    JtAddress limit_address = find_limit(vm, peeker, address);
    if (!limit_address)
        return false;
    guint64 limit = jt_peek_pointer(peeker, limit_address);
    *compile = (JtC2Compile){
        .address = address,
        .limit_address = limit_address,
        .limit = limit,
        .proofs =
            {
                {.address = env_pointer, .size = sizeof env, .value = env},
                {.address = compile_pointer, .size = sizeof address, .value = address},
                {.address = address + ID_IN_COMPILE, .size = sizeof id, .value = id},
                {.address = limit_address, .size = sizeof limit, .value = limit},
            },
    };
    return true;
}

/* `nodes` is where the count of all nodes lies. */
static double count_dead_nodes(JtPeeker *peeker, const JtJavaThread *thread, JtAddress nodes)
{
    guint64 length = jt_peek(peeker, nodes + DEAD_LENGTH_AFTER_NODES, sizeof(guint32));
    JtAddress words = jt_peek_pointer(peeker, nodes + DEAD_WORDS_AFTER_NODES);
    JtAddress arena = jt_peek_pointer(peeker, nodes + DEAD_ARENA_AFTER_NODES);
    if (length > MOST_DEAD_WORDS || !is_on_stack(thread, arena, sizeof arena))
        return NAN;
    double dead = 0;
    for (guint64 i = 0; i < length; i++)
        dead += __builtin_popcountll(jt_peek(peeker, words + i * sizeof(guint32), sizeof(guint32)));
    return dead;
}

double jt_c2_compile_live_nodes(const JtVm *vm, JtPeeker *peeker, const JtJavaThread *thread,
                                const JtC2Compile *compile)
{
    const JtLayout *layout = &vm->layout;
    if (!jt_has_field(layout->compile.nodes) || !jt_has_field(layout->compile.blocks))
        return NAN;
    if (jt_peek_field(peeker, compile->address, layout->compile.blocks))
        return NAN;
    double all = (double)jt_peek_field(peeker, compile->address, layout->compile.nodes);
    double dead = count_dead_nodes(peeker, thread, compile->address + layout->compile.nodes.place);
    return isnan(dead) ? NAN : fmax(all - dead, 0);
}

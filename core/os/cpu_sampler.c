#include "core/os/cpu_sampler.h"

#include "core/model/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* The kernel writes registers in the order of their numbers, which on both machines is that of a Record. */
#if defined(__x86_64__)
#include <asm/perf_regs.h>
#define REGISTERS (1 << PERF_REG_X86_BP | 1 << PERF_REG_X86_SP | 1 << PERF_REG_X86_IP)
#define STACK_COPY 256
#elif defined(__aarch64__)
#include <asm/perf_regs.h>
#define REGISTERS (1ULL << PERF_REG_ARM64_X29 | 1ULL << PERF_REG_ARM64_SP | 1ULL << PERF_REG_ARM64_PC)
/* Here an interpreter's stack pointer lies beyond all the operands that the method can ever have at once. */
#define STACK_COPY 512
#else
#define REGISTERS 0
#define STACK_COPY 256
#endif

#define RING_BYTES (128 * STACK_COPY)

/* What the kernel writes for the attributes below. */
typedef struct {
    struct perf_event_header header;
    guint64 abi;
    guint64 frame, stack_pointer, instruction;
    guint64 stack_room;
    guint8 stack[STACK_COPY];
    guint64 stack_size;
} Record;

G_STATIC_ASSERT(JT_SAMPLER_ROOM * sizeof(Record) < RING_BYTES);

struct JtCpuSampler {
    struct perf_event_mmap_page *control; /* the ring follows this page */
    Record record;
};

static size_t ring_bytes(void)
{
    return MAX(RING_BYTES, getpagesize());
}

static void fail_to_open(int number, GError **error)
{
    g_autofree char *setting = jt_read_at(AT_FDCWD, "/proc/sys/kernel/perf_event_paranoid", NULL);
    const double highest_that_allows = 2;
    if (number == ESRCH)
        g_set_error_literal(error, JT_ERROR, JT_ERROR_GONE, "the thread has ended");
    else if (jt_error_from_errno(number) != JT_ERROR_PERMISSION)
        g_set_error(error, JT_ERROR, JT_ERROR_UNSUPPORTED, "perf_event_open fails here: %s", g_strerror(number));
    else if (jt_leading_number(setting) > highest_that_allows && geteuid() != 0)
        g_set_error_literal(error, JT_ERROR, JT_ERROR_PERMISSION,
                            "perf_event_open needs root, or kernel.perf_event_paranoid at 2");
    else
        g_set_error_literal(error, JT_ERROR, JT_ERROR_PERMISSION,
                            "perf_event_open is forbidden here; in a container, grant CAP_PERFMON, and use a seccomp "
                            "profile that allows the call");
}

JtCpuSampler *jt_cpu_sampler_open(pid_t thread, double rate, GError **error)
{
    if (!REGISTERS)
        return jt_fail_null(error, JT_ERROR_UNSUPPORTED, "jittop samples threads only on x86-64 and arm64");
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = (guint64)(1e9 / rate),
        .sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = REGISTERS,
        .sample_stack_user = STACK_COPY,
        .exclude_kernel = true,
        .exclude_hv = true,
    };
    /* The mapping keeps the event alive, so a JVM with many threads takes no descriptors. */
    g_auto(JtFd) fd = (int)syscall(SYS_perf_event_open, &attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0) {
        fail_to_open(errno, error);
        return NULL;
    }
    void *mapping = mmap(NULL, getpagesize() + ring_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapping == MAP_FAILED)
        return jt_fail_null(error, JT_ERROR_REFUSED,
                            "the kernel has no room for samples; raise kernel.perf_event_mlock_kb");
    JtCpuSampler *sampler = g_new(JtCpuSampler, 1);
    sampler->control = mapping;
    return sampler;
}

void jt_cpu_sampler_free(JtCpuSampler *sampler)
{
    munmap(sampler->control, getpagesize() + ring_bytes());
    g_free(sampler);
}

static void copy_from_ring(const JtCpuSampler *sampler, guint64 position, void *to, size_t size)
{
    const guint8 *ring = (const guint8 *)sampler->control + getpagesize();
    size_t offset = position % ring_bytes();
    size_t before_the_end = MIN(size, ring_bytes() - offset);
    memcpy(to, ring + offset, before_the_end);
    memcpy((guint8 *)to + before_the_end, ring, size - before_the_end);
}

bool jt_cpu_sampler_next(JtCpuSampler *sampler, JtCpuSample *sample)
{
    struct perf_event_mmap_page *control = sampler->control;
    Record *record = &sampler->record;
    while (control->data_tail < __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE)) {
        copy_from_ring(sampler, control->data_tail, &record->header, sizeof record->header);
        bool is_sample = record->header.type == PERF_RECORD_SAMPLE && record->header.size == sizeof *record;
        if (is_sample)
            copy_from_ring(sampler, control->data_tail, record, sizeof *record);
        guint64 next = control->data_tail + MAX(record->header.size, sizeof record->header);
        __atomic_store_n(&control->data_tail, next, __ATOMIC_RELEASE);
        if (!is_sample)
            continue;
        *sample = (JtCpuSample){
            .instruction = record->instruction,
            .frame = record->frame,
            .stack_pointer = record->stack_pointer,
            .stack = record->stack,
            .stack_size = MIN(record->stack_size, sizeof record->stack),
        };
        return true;
    }
    return false;
}

guint64 jt_cpu_sample_word(const JtCpuSample *sample, JtAddress address)
{
    guint64 word = 0;
    guint64 offset = address - sample->stack_pointer;
    if (offset < sample->stack_size && sample->stack_size - offset >= sizeof word)
        memcpy(&word, sample->stack + offset, sizeof word);
    return word;
}

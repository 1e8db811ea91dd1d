/* libFuzzer's entry. $JITTOP_FUZZ names the target. */
#include "tests/fuzz/targets.h"

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const FuzzTarget *target = fuzz_targets;
    while (target->name && g_strcmp0(target->name, g_getenv("JITTOP_FUZZ")) != 0)
        target++;
    if (!target->name)
        g_error("JITTOP_FUZZ must name a folder of tests/fuzz/corpus");
    g_autoptr(GString) bytes = g_string_new_len((const char *)data, (gssize)size);
    target->run(bytes->str, bytes->len);
    return 0;
}

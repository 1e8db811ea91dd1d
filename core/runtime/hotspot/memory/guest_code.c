#include "core/runtime/hotspot/memory/guest_code.h"

#include "core/model/text.h"
#include "core/runtime/guest.h"

#define WORD sizeof(JtAddress)
#define LONGEST_TAIL 512
#define TIER_SUFFIX_LENGTH 2
#define PYTHON_START "<bytecode "
#define PYTHON_END " at "

/* The name ends in "#1" or "#2". Its NUL is in the last word, and what follows that is not cleared. */
static const guint8 *find_name_end(const guint8 *bytes, size_t size)
{
    for (const guint8 *end = bytes + size - WORD; end < bytes + size; end++)
        if (*end == '\0')
            return end[-2] == '#' && (end[-1] == '1' || end[-1] == '2') ? end : NULL;
    return NULL;
}

/* As a flight recording has it. GraalPy wraps a function's name in "<bytecode NAME at HASH>". */
static char *spell_name(const char *name, size_t length)
{
    char *original = g_strndup(name, jt_guest_original_length(name, length));
    const char *end = g_str_has_prefix(original, PYTHON_START) ? g_strrstr(original, PYTHON_END) : NULL;
    const char *start = original + strlen(PYTHON_START);
    if (!end || end <= start)
        return original;
    char *function = g_strndup(start, end - start);
    g_free(original);
    return function;
}

/* The word before the name points to the call target's list of failed speculations, if the code has made any. The
 * highest byte of a pointer is 0. */
bool jt_guest_code_parse(const guint8 *bytes, size_t size, JtGuestCode *code)
{
    const guint8 *end = size >= 2 * WORD && size % WORD == 0 ? find_name_end(bytes, size) : NULL;
    const guint8 *before = end ? memrchr(bytes, '\0', end - bytes) : NULL;
    if (!before || (before + 1 - bytes) % WORD != 0 || end - (before + 1) <= TIER_SUFFIX_LENGTH)
        return false;
    const char *name = (const char *)before + 1;
    size_t length = (size_t)((const char *)end - name) - TIER_SUFFIX_LENGTH;
    JtAddress speculations = 0;
    memcpy(&speculations, name - WORD, WORD);
    if (speculations % WORD != 0 || !g_utf8_validate_len(name, length, NULL))
        return false;

    *code = (JtGuestCode){.name = spell_name(name, length), .tier = (guint8)(end[-1] - '0')};
    bool is_numbered = strlen(code->name) < length;
    if (is_numbered)
        code->identity = jt_text_hash(name, length) | 1;
    else if (speculations)
        code->identity = jt_hash_mix(0, speculations) | 1;
    return true;
}

/* JDK 25 keeps that data outside the code cache. */
static JtAddressRange find_data(const JtLayout *layout, JtPeeker *peeker, JtAddress blob)
{
    if (jt_has_field(layout->nmethod.outer_data)) {
        JtAddress start = jt_peek_field(peeker, blob, layout->nmethod.outer_data);
        return (JtAddressRange){start, start + jt_peek_field(peeker, blob, layout->nmethod.outer_size)};
    }
    JtField size = jt_has_field(layout->nmethod.end) ? layout->nmethod.end : layout->nmethod.size;
    return (JtAddressRange){blob, blob + jt_peek_field(peeker, blob, size)};
}

bool jt_guest_code_read(const JtVm *vm, JtPeeker *peeker, JtAddress blob, JtGuestCode *code)
{
    JtAddressRange data = find_data(&vm->layout, peeker, blob);
    guint8 tail[LONGEST_TAIL];
    size_t size = MIN(data.end - data.start, sizeof tail);
    return jt_peek_bytes(peeker, data.end - size, tail, size) && jt_guest_code_parse(tail, size, code);
}

#include "core/os/symbols.h"

#include <elf.h>
#include <string.h>

#define MOST_SEGMENTS 64
#define MOST_DYNAMIC_ENTRIES 256
#define LONGEST_CHAIN 256
#define LONGEST_NAME 128

typedef struct {
    guint32 buckets, first_symbol, bloom_words, bloom_shift;
} HashHeader;

static JtAddress find_dynamic_section(JtPeeker *peeker, JtAddress base)
{
    Elf64_Ehdr header;
    jt_peek_bytes(peeker, base, &header, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return 0;
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
        return 0;
    for (size_t i = 0; i < MIN(header.e_phnum, MOST_SEGMENTS); i++) {
        Elf64_Phdr segment;
        jt_peek_bytes(peeker, base + header.e_phoff + i * sizeof segment, &segment, sizeof segment);
        if (segment.p_type == PT_DYNAMIC)
            return base + segment.p_vaddr;
    }
    return 0;
}

bool jt_symbols_open(JtSymbols *symbols, JtPeeker *peeker, JtAddress base)
{
    *symbols = (JtSymbols){.peeker = peeker, .base = base};
    JtAddress dynamic = find_dynamic_section(peeker, base);
    for (size_t i = 0; dynamic && i < MOST_DYNAMIC_ENTRIES; i++) {
        Elf64_Dyn entry;
        jt_peek_bytes(peeker, dynamic + i * sizeof entry, &entry, sizeof entry);
        JtAddress address = entry.d_un.d_ptr;
        if (address < base) /* glibc has added the base, and musl has not */
            address += base;
        if (entry.d_tag == DT_NULL)
            break;
        if (entry.d_tag == DT_GNU_HASH)
            symbols->hash = address;
        else if (entry.d_tag == DT_SYMTAB)
            symbols->symbols = address;
        else if (entry.d_tag == DT_STRTAB)
            symbols->names = address;
    }
    return symbols->hash && symbols->symbols && symbols->names;
}

static guint32 gnu_hash(const char *name)
{
    guint32 hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (guchar)*name;
    return hash;
}

/* 0 if the symbol at that index has another name. */
static JtAddress address_if_named(const JtSymbols *symbols, guint64 index, const char *wanted)
{
    Elf64_Sym symbol;
    char name[LONGEST_NAME];
    jt_peek_bytes(symbols->peeker, symbols->symbols + index * sizeof symbol, &symbol, sizeof symbol);
    jt_peek_text(symbols->peeker, symbols->names + symbol.st_name, name, sizeof name);
    return g_str_equal(name, wanted) ? symbols->base + symbol.st_value : 0;
}

JtAddress jt_symbols_find(const JtSymbols *symbols, const char *name)
{
    const size_t word = sizeof(guint32);
    HashHeader header;
    jt_peek_bytes(symbols->peeker, symbols->hash, &header, sizeof header);
    if (header.buckets == 0)
        return 0;
    JtAddress buckets = symbols->hash + sizeof header + header.bloom_words * sizeof(guint64);
    JtAddress chains = buckets + header.buckets * word;
    guint64 first = jt_peek(symbols->peeker, buckets + gnu_hash(name) % header.buckets * word, word);
    for (guint64 index = first; index >= header.first_symbol && index < first + LONGEST_CHAIN; index++) {
        JtAddress address = address_if_named(symbols, index, name);
        bool is_last = jt_peek(symbols->peeker, chains + (index - header.first_symbol) * word, word) & 1;
        if (address || is_last)
            return address;
    }
    return 0;
}

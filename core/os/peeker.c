#include "core/os/peeker.h"

#include <string.h>

/* A call costs about the same for a word as for a page. Larger pages of the kernel's are multiples of this. */
#define PAGE 4096
#define REMEMBERED_PAGES 16
#define PEEKS_BETWEEN_CLOCKS 1024

typedef struct {
    JtAddress address;
    guint64 used_at; /* the number of the peek */
    bool readable;
} Slot;

struct JtPeeker {
    const JtMemory *memory;
    JtAddressRange forbidden;
    JtDeadline deadline;
    guint64 peeks;
    bool expired;
    size_t slots_in_use;
    Slot slots[REMEMBERED_PAGES];
    guint8 (*pages)[PAGE];
};

JtPeeker *jt_peeker_new(const JtMemory *memory)
{
    JtPeeker *peeker = g_new(JtPeeker, 1);
    *peeker = (JtPeeker){.memory = memory, .expired = true, .pages = g_malloc_n(REMEMBERED_PAGES, PAGE)};
    return peeker;
}

void jt_peeker_free(JtPeeker *peeker)
{
    g_free(peeker->pages);
    g_free(peeker);
}

void jt_peeker_forbid(JtPeeker *peeker, JtAddressRange range)
{
    peeker->forbidden = range;
    jt_peeker_forget(peeker);
}

void jt_peeker_begin(JtPeeker *peeker, JtDeadline deadline)
{
    peeker->deadline = deadline;
    peeker->expired = false;
    jt_peeker_forget(peeker);
}

bool jt_peeker_has_expired(const JtPeeker *peeker)
{
    return peeker->expired;
}

void jt_peeker_forget(JtPeeker *peeker)
{
    peeker->slots_in_use = 0;
}

static bool may_read(const JtPeeker *peeker, JtAddress page)
{
    bool is_forbidden = page < peeker->forbidden.end && page + (PAGE - 1) >= peeker->forbidden.start;
    return page != 0 && !is_forbidden;
}

/* REMEMBERED_PAGES if no slot has it. */
static size_t find_slot(const JtPeeker *peeker, JtAddress page)
{
    for (size_t i = 0; i < peeker->slots_in_use; i++)
        if (peeker->slots[i].address == page)
            return i;
    return REMEMBERED_PAGES;
}

static size_t free_a_slot(JtPeeker *peeker)
{
    if (peeker->slots_in_use < REMEMBERED_PAGES)
        return peeker->slots_in_use++;
    size_t oldest = 0;
    for (size_t i = 1; i < REMEMBERED_PAGES; i++)
        if (peeker->slots[i].used_at < peeker->slots[oldest].used_at)
            oldest = i;
    return oldest;
}

/* NULL if it cannot be read. */
static const guint8 *page_at(JtPeeker *peeker, JtAddress page)
{
    size_t index = find_slot(peeker, page);
    bool is_remembered = index < REMEMBERED_PAGES;
    peeker->peeks++;
    /* Any read can be slow, since the page may have to come from a disk. */
    if (!is_remembered || peeker->peeks % PEEKS_BETWEEN_CLOCKS == 0)
        peeker->expired |= jt_deadline_passed(&peeker->deadline);
    if (peeker->expired)
        return NULL;
    if (!is_remembered) {
        index = free_a_slot(peeker);
        bool readable =
            may_read(peeker, page) && peeker->memory->read(peeker->memory, page, peeker->pages[index], PAGE);
        peeker->slots[index] = (Slot){.address = page, .readable = readable};
    }
    peeker->slots[index].used_at = peeker->peeks;
    return peeker->slots[index].readable ? peeker->pages[index] : NULL;
}

bool jt_peek_bytes(JtPeeker *peeker, JtAddress address, void *bytes, size_t size)
{
    guint8 *to = bytes;
    while (size > 0) {
        size_t offset = address % PAGE;
        size_t part = MIN(size, PAGE - offset);
        const guint8 *page = page_at(peeker, address - offset);
        if (!page) {
            memset(to, 0, size);
            return false;
        }
        memcpy(to, page + offset, part);
        to += part;
        address += part;
        size -= part;
    }
    return true;
}

guint64 jt_peek(JtPeeker *peeker, JtAddress address, size_t size)
{
    guint64 number = 0;
    if (!jt_peek_bytes(peeker, address, &number, MIN(size, sizeof number)))
        return 0;
    return GUINT64_FROM_LE(number);
}

bool jt_peek_text(JtPeeker *peeker, JtAddress address, char *text, size_t size)
{
    /* The page after the text's end may not exist. */
    for (size_t done = 0; done < size;) {
        size_t part = MIN(size - done, PAGE - (address + done) % PAGE);
        if (!jt_peek_bytes(peeker, address + done, text + done, part))
            break;
        if (memchr(text + done, '\0', part))
            return true;
        done += part;
    }
    *text = '\0';
    return false;
}

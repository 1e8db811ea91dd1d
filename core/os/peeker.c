#include "core/os/peeker.h"

#include <string.h>

/* A call costs about the same for a word as for a page. Larger pages of the kernel's are multiples of this. */
#define PAGE 4096
#define REMEMBERED_PAGES 32
#define PEEKS_BETWEEN_CLOCKS 1024

typedef struct {
    JtAddress address;
    guint64 epoch;
    bool readable;
} Slot;

struct JtPeeker {
    const JtMemory *memory;
    JtAddressRange forbidden;
    JtDeadline deadline;
    guint peeks;
    bool expired;
    guint64 epoch; /* a slot of an earlier one is empty */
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
    peeker->epoch++;
}

static bool may_read(const JtPeeker *peeker, JtAddress page)
{
    bool is_forbidden = page < peeker->forbidden.end && page + (PAGE - 1) >= peeker->forbidden.start;
    return page != 0 && !is_forbidden;
}

/* NULL if it cannot be read. */
static const guint8 *page_at(JtPeeker *peeker, JtAddress page)
{
    size_t index = page / PAGE % REMEMBERED_PAGES;
    Slot *slot = &peeker->slots[index];
    guint8 *bytes = peeker->pages[index];
    bool is_remembered = slot->address == page && slot->epoch == peeker->epoch;
    /* Any read can be slow, since the page may have to come from a disk. */
    if (!is_remembered || ++peeker->peeks % PEEKS_BETWEEN_CLOCKS == 0)
        peeker->expired |= jt_deadline_passed(&peeker->deadline);
    if (peeker->expired)
        return NULL;
    if (!is_remembered) {
        bool readable = may_read(peeker, page) && peeker->memory->read(peeker->memory, page, bytes, PAGE);
        *slot = (Slot){.address = page, .epoch = peeker->epoch, .readable = readable};
    }
    return slot->readable ? bytes : NULL;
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

/* jittop's copy of what is in the code cache. Reading every block of a large one takes tens of milliseconds, so an
 * update reads the blocks whose bounds have moved, and some of the others in turn. */
#pragma once

#include "core/runtime/hotspot/memory/guest_code.h"
#include "core/runtime/hotspot/memory/java_method.h"
#include "core/runtime/hotspot/memory/nmethod.h"
#include "core/runtime/hotspot/memory/standing.h"

typedef struct JtNmethod {
    JtNmethodHeader header;
    JtJavaMethod method;
    JtGuestCode *guest;  /* NULL unless it is known to be of a call target */
    JtStanding standing; /* of the method, when the code was named or thrown away */
    bool is_new;         /* the latest update named it */
    bool was_waiting;    /* for its name, since an earlier update */
    bool replaces_code;  /* it lies where other code did at the update before that which found it */
} JtNmethod;

/* Each does what those before it do. A name costs several times what a header does. */
typedef enum {
    JT_CHECK_C2_CODE,    /* nothing has been compiled, but C2's code can still be thrown away */
    JT_CHECK_RECOMPILES, /* finds new code. What may be a recompile is named at once, and the rest at a steady pace */
    JT_CHECK_CHANGES,    /* names all new code */
    JT_CHECK_ALL,        /* reads every block */
} JtMapEffort;

typedef struct JtCodeMap JtCodeMap;

/* Borrows both. */
JtCodeMap *jt_code_map_new(const JtVm *vm, JtPeeker *peeker);
void jt_code_map_free(JtCodeMap *map);

/* `seconds` have passed since the last update, and decide how many blocks get their turn. False if the heaps cannot be
 * read or the time has run out; the map then has what was read so far. */
bool jt_code_map_update(JtCodeMap *map, JtMapEffort effort, double seconds);
/* The JtNmethods that the latest update named or found thrown away, in the order of their compiles. */
const GPtrArray *jt_code_map_changes(const JtCodeMap *map);
/* The highest compile id that has been seen, named or not. */
guint32 jt_code_map_newest_id(const JtCodeMap *map);
/* All JtNmethods that have been named. They last until the next update. */
GPtrArray *jt_code_map_list(const JtCodeMap *map);

/* What lies at an address of code: JT_BLOCK_NMETHOD only if that is certain, and has been since before the latest
 * update or was free space then. JT_BLOCK_OTHER outside the code cache. */
JtBlockKind jt_code_map_find(JtCodeMap *map, JtAddress address, const JtNmethod **nmethod);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(JtCodeMap, jt_code_map_free)
/* Whether a compiled method lay at that address as of the last update. It reads nothing. */
bool jt_code_map_has_method_at(JtCodeMap *map, JtAddress address);

/* Reads a made-up JVM image as jittop reads a JVM, and gives what it finds as text. */
#pragma once

#include "core/runtime/hotspot/memory/code_map.h"
#include "tests/unit/jvm_image.h"

#define AT(part) image_address(rig->image, &rig->image->part)
#define NO_ERROR (-1)

#define HOT_CODE "10 com.acme.App::hot(I)J, 20 com.acme.App::hot(I)J, 30 com.acme.App::hot(I)J"
#define ALL_CODE HOT_CODE ", 40 com.acme.Plugin::run()V"
#define APP_CENSUS "com.acme.App::barred()V 401 barred, com.acme.App::hot(I)J 3, com.acme.App::huge()V 0 huge"
#define ALL_CENSUS APP_CENSUS ", com.acme.Plugin::run()V 5"

static const ImageRelease releases[] = {JDK_8, JDK_25};

typedef struct Rig {
    ImageMemory memory;
    JvmImage *image;
    JtVm *vm;
    JtPeeker *peeker;
    JtCodeMap *map;
    atomic_bool is_late;
    void (*change)(struct Rig *rig); /* NULL once it has been made */
    guint change_at;
} Rig;

/* The image can be damaged before it is opened. */
Rig *rig_new(ImageRelease release);
/* Returns the code of the error. */
int rig_try_to_open(Rig *rig);
Rig *rig_open(ImageRelease release);
/* Fails the test if the Java heap was read. */
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* Counts from 1, and from now. */
void rig_change_before_read(Rig *rig, guint read, void (*change)(Rig *rig));

JtPeeker *rig_begin(Rig *rig);
bool rig_update(Rig *rig, JtMapEffort effort);
JtBlockKind rig_find(Rig *rig, ImageBlockId block, const JtNmethod **nmethod);
guint rig_count_threads(Rig *rig);

/* The caller frees each text. */
char *describe_code(const GPtrArray *nmethods);
char *rig_listed_code(const Rig *rig);
char *rig_census(Rig *rig);
char *rig_name_of(Rig *rig, ImageMethodId id);

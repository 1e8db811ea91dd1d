/* A thread that watches the room for files that a JVM writes on jittop's behalf. A JVM that cannot write its flight
 * recording ends itself, so this must depend neither on the interval nor on anybody reading jittop's output. */
#pragma once

#include "core/os/room.h"

typedef struct JtRoomWatch JtRoomWatch;

/* Makes the JVM stop writing. It runs on the watch's thread, again and again until it returns true. */
typedef bool (*JtStopWriting)(void *data);

/* Takes over the room. `pattern` matches the files in it, of which the last is being written. */
JtRoomWatch *jt_room_watch_new(JtRoom *room, const char *pattern, JtStopWriting stop, void *data);
/* Waits for a stop that is under way. */
void jt_room_watch_free(JtRoomWatch *watch);

/* Once it has stopped the writing, how little room there was, in words. Until then NULL. */
const char *jt_room_watch_shortage(const JtRoomWatch *watch);

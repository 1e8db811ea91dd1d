/* The name of the container or pod that a process runs in, from /proc alone. No runtime or API server is asked. */
#pragma once

#include "core/os/container_marks.h"
#include "core/os/process.h"

/* All of it is the target's word. A text is NULL where it is missing or could not be read. */
typedef struct {
    JtContainerMarks marks;
    const char *hosts;        /* its /etc/hosts */
    const char *namespace;    /* its service account's file of that name */
    const char *containerenv; /* Podman's /run/.containerenv */
    const char *hostname;     /* its /etc/hostname, where that is not the host's */
    const char *pod_variable; /* HOSTNAME, where that is not the host's and KUBERNETES_SERVICE_HOST is set */
} JtContainerFacts;

/* The first that is known of: [NAMESPACE/]POD[/CONTAINER], a name, `HOSTNAME (SHORT ID)` and a short id. POD is
 * `pod:` and the start of its uid where the name is unknown. The result is short and in printable ASCII, or NULL. */
char *jt_container_name(const JtContainerFacts *facts);

/* The same for a process. NULL on the plain host and in jittop's own container. It reads several files, so ask once. */
char *jt_container_of(const JtProcess *process);

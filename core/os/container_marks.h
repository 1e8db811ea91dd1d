/* What a container's runtime leaves in a process's `cgroup` and `mountinfo`, which every user may read. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define JT_CONTAINER_ID_DIGITS 64
#define JT_POD_UID_LENGTH 36
/* Of a pod, a container or a machine. */
#define JT_LONGEST_CONTAINER_NAME 64

/* Each is empty where it is unknown. Of containers within containers, they describe the innermost. */
typedef struct {
    char id[JT_CONTAINER_ID_DIGITS + 1];
    char machine[JT_LONGEST_CONTAINER_NAME + 1]; /* the name that LXC or systemd-nspawn gave it */
    char pod_uid[JT_POD_UID_LENGTH + 1];
    char name_in_pod[JT_LONGEST_CONTAINER_NAME + 1];
} JtContainerMarks;

/* Either text may be NULL. */
JtContainerMarks jt_container_marks_parse(const char *membership, const char *mountinfo);
bool jt_container_marks_equal(const JtContainerMarks *left, const JtContainerMarks *right);

/* Whether a runtime could have given this name: letters, digits and . _ - only. Accepts NULL. */
bool jt_is_container_name(const char *text);
/* Whether Kubernetes could have, for a namespace, a container or a pod's host. Accepts NULL. */
bool jt_is_dns_label(const char *text);

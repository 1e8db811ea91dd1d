/* The JVM's threads that run Java code or compile it, and the compile that such a thread is running. */
#pragma once

#include "core/runtime/hotspot/memory/vm.h"

typedef struct {
    JtAddress address;
    pid_t inner_id; /* as the JVM sees it, which in a container is not the host's */
    JtAddressRange stack;
} JtJavaThread;

/* Of JtJavaThread. */
GArray *jt_java_threads_read(const JtVm *vm, JtPeeker *peeker);
const JtJavaThread *jt_java_threads_find(const GArray *threads, pid_t inner_id);

typedef struct {
    guint32 id;
    int tier;
    gint32 osr_bci;   /* negative unless it replaces a running loop */
    JtAddress method; /* it is not unloaded while it is compiled */
} JtRunningTask;

/* Graal, and any other compiler behind JVMCI, keeps its task in another place than C1 and C2 do. */
typedef enum { JT_BUILT_IN_COMPILER, JT_JVMCI_COMPILER } JtCompilerKind;

/* False while that compiler thread is idle. */
bool jt_running_task_read(const JtVm *vm, JtPeeker *peeker, const JtJavaThread *thread, JtCompilerKind kind,
                          JtRunningTask *task);

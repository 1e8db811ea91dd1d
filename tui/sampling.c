#include "tui/sampling.h"

typedef struct {
    JtTarget *target;
    JtDemand demand;
    GThread *thread;
} Job;

static void *run_job(void *data)
{
    const Job *job = data;
    return jt_target_sample(job->target, &job->demand, jt_moment_now());
}

GPtrArray *jt_sample_all(const GPtrArray *targets, JtDemand demand)
{
    GPtrArray *snapshots = jt_snapshots_new();
    g_autofree Job *jobs = g_new(Job, targets->len);
    for (guint i = 0; i < targets->len; i++) {
        jobs[i] = (Job){targets->pdata[i], demand, NULL};
        if (demand.open && targets->len > 1) /* without attaching, nothing waits */
            jobs[i].thread = g_thread_new("sample", run_job, &jobs[i]);
    }
    for (guint i = 0; i < targets->len; i++)
        g_ptr_array_extend_and_steal(snapshots, jobs[i].thread ? g_thread_join(jobs[i].thread) : run_job(&jobs[i]));
    return snapshots;
}

void jt_sleep_until(double seconds)
{
    double left = seconds - jt_moment_now().seconds;
    if (left > 0)
        g_usleep((gulong)(left * G_USEC_PER_SEC));
}

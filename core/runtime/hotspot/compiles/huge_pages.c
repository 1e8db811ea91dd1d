#include "core/runtime/hotspot/compiles/huge_pages.h"

#include "core/model/text.h"
#include "core/runtime/hotspot/compiles/glance.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>

#define SETTINGS "/sys/kernel/mm/transparent_hugepage/"

double jt_paging_bytes(const JtPaging *paging, double faults)
{
    double small = faults * paging->small_page;
    double excess = paging->huge_page - paging->small_page;
    if (!(excess > 0))
        return small;
    double huge_in_process = floor((paging->growth - paging->faults * paging->small_page) / excess);
    double huge_elsewhere = fmax(paging->faults - faults, 0) + paging->collapses;
    double huge = fmin(fmax(huge_in_process - huge_elsewhere, 0), faults);
    return small + huge * excess;
}

static double read_setting(const char *path)
{
    g_autofree char *text = jt_read_at(AT_FDCWD, path, NULL);
    return fmax(jt_leading_number(text), 0);
}

static double huge_page_size(void)
{
    g_autofree char *mode = jt_read_at(AT_FDCWD, SETTINGS "enabled", NULL);
    return mode && strstr(mode, "[always]") ? read_setting(SETTINGS "hpage_pmd_size") : 0;
}

JtPaging jt_paging_measure(JtPagingMeter *meter, const JtProcess *process, const JtStat *before)
{
    JtPaging paging = {.small_page = jt_process_counts_faults(process) ? (double)getpagesize() : NAN};
    JtPagingMeter last = *meter;
    meter->looked = true;
    if (!last.looked)
        meter->huge_page = huge_page_size();
    if (meter->huge_page == 0)
        return paging;

    meter->faults = (double)before->minor_faults;
    meter->collapses = read_setting(SETTINGS "khugepaged/pages_collapsed");
    g_autofree char *statm = jt_read_at(process->directory, "statm", NULL);
    meter->anonymous = jt_anonymous_bytes(statm);
    JtStat after;
    if (!last.looked || !jt_stat_read(process->directory, "stat", &after))
        return paging;
    paging.huge_page = meter->huge_page;
    paging.growth = meter->anonymous - last.anonymous;
    paging.faults = (double)after.minor_faults - last.faults;
    paging.collapses = meter->collapses - last.collapses;
    return paging;
}

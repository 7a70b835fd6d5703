#include "service/cpus.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_SIZE = 64 };

static void read_line(const char *folder, const char *name, char line[LINE_SIZE])
{
    char path[PATH_MAX + LINE_SIZE];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, LINE_SIZE, file))
        line[0] = '\0';
    if (file)
        fclose(file);
}

static unsigned tighter(unsigned a, unsigned b)
{
    return a == 0 || (b != 0 && b < a) ? b : a;
}

/* Version 2 has the quota and the period on one line; version 1 has a file for each. */
static unsigned limit_in(const char *folder)
{
    char line[LINE_SIZE];
    char *rest;
    read_line(folder, "cpu.max", line);
    long quota = strtol(line, &rest, 10);
    long period = strtol(rest, NULL, 10);
    if (!line[0]) {
        read_line(folder, "cpu.cfs_quota_us", line);
        quota = strtol(line, NULL, 10);
        read_line(folder, "cpu.cfs_period_us", line);
        period = strtol(line, NULL, 10);
    }
    return quota > 0 && period > 0 ? (unsigned)((quota + period - 1) / period) : 0;
}

unsigned yard_cgroup_cpu_limit(const char *root, const char *group)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s", root, group);
    unsigned limit = limit_in(folder);
    for (char *slash; (slash = strrchr(folder + strlen(root), '/'));) {
        *slash = '\0';
        limit = tighter(limit, limit_in(folder));
    }
    return limit;
}

unsigned yard_usable_cpus(void)
{
    cpu_set_t allowed;
    unsigned cpus =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
    FILE *groups = fopen("/proc/self/cgroup", "re");
    for (char line[PATH_MAX]; groups && fgets(line, sizeof line, groups);) {
        line[strcspn(line, "\n")] = '\0';
        const char *group = strchr(line, '/');
        if (group && strncmp(line, "0::", 3) == 0)
            cpus = tighter(cpus, yard_cgroup_cpu_limit("/sys/fs/cgroup", group));
        else if (group && (strstr(line, ":cpu,") || strstr(line, ":cpu:")))
            cpus = tighter(cpus, yard_cgroup_cpu_limit("/sys/fs/cgroup/cpu", group));
    }
    if (groups)
        fclose(groups);
    return cpus;
}

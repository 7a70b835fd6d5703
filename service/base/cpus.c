#include "service/base/cpus.h"

#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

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

static uint64_t tighter(uint64_t a, uint64_t b)
{
    return a == 0 || (b != 0 && b < a) ? b : a;
}

/* Version 2 has the quota and the period on one line; version 1 has a file for each. */
static uint64_t cpu_limit_in(const char *folder)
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
    return quota > 0 && period > 0 ? (uint64_t)((quota + period - 1) / period) : 0;
}

static uint64_t memory_limit_in(const char *folder)
{
    char line[LINE_SIZE];
    read_line(folder, "memory.max", line);
    if (!line[0])
        read_line(folder, "memory.limit_in_bytes", line);
    return strtoull(line, NULL, 10);
}

uint64_t yard_cgroup_limit(const char *root, const char *group, const char *controller)
{
    uint64_t (*limit_in)(const char *) =
        strcmp(controller, "cpu") == 0 ? cpu_limit_in : memory_limit_in;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s", root, group);
    uint64_t limit = limit_in(folder);
    for (char *slash; (slash = strrchr(folder + strlen(root), '/'));) {
        *slash = '\0';
        limit = tighter(limit, limit_in(folder));
    }
    return limit;
}

/* Version 1 mounts each controller apart, and lists it on a line of its own or with others. */
static uint64_t own_limit(const char *controller)
{
    char alone[LINE_SIZE];
    char first[LINE_SIZE];
    char root[LINE_SIZE];
    snprintf(alone, sizeof alone, ":%s:", controller);
    snprintf(first, sizeof first, ":%s,", controller);
    snprintf(root, sizeof root, "/sys/fs/cgroup/%s", controller);
    uint64_t limit = 0;
    FILE *groups = fopen("/proc/self/cgroup", "re");
    for (char line[PATH_MAX]; groups && fgets(line, sizeof line, groups);) {
        line[strcspn(line, "\n")] = '\0';
        const char *group = strchr(line, '/');
        if (group && strncmp(line, "0::", 3) == 0)
            limit = tighter(limit, yard_cgroup_limit("/sys/fs/cgroup", group, controller));
        else if (group && (strstr(line, first) || strstr(line, alone)))
            limit = tighter(limit, yard_cgroup_limit(root, group, controller));
    }
    if (groups)
        fclose(groups);
    return limit;
}

unsigned yard_usable_cpus(void)
{
    cpu_set_t allowed;
    unsigned cpus =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
    return (unsigned)tighter(cpus, own_limit("cpu"));
}

static uint64_t machine_memory(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

uint64_t yard_usable_memory(void)
{
    return tighter(machine_memory(), own_limit("memory"));
}

static uint64_t resource_limit(unsigned resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : 0;
}

uint64_t yard_address_space_limit(void)
{
    return tighter(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA));
}

yard_memory_bounds yard_read_memory_bounds(void)
{
    return (yard_memory_bounds){machine_memory(), own_limit("memory"), yard_address_space_limit()};
}

uint64_t yard_default_memory_limit(yard_memory_bounds bounds, uint64_t for_redis)
{
    bool is_contained = bounds.container != 0 && bounds.container < bounds.machine;
    uint64_t whole = is_contained ? bounds.container : bounds.machine;
    uint64_t left = for_redis < whole - whole / 4 ? whole - for_redis : whole / 4;
    if (!is_contained)
        left = tighter(left, whole / 2);
    /* Stacks, libraries and the gaps between blocks take addresses too. */
    return tighter(left, bounds.address_space / 2);
}

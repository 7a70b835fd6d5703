#include "config/table.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "maps/base/partition_list.h"

#define SETTING(name, how) #name, offsetof(yard_settings, name), YARD_SETTING_##how

const yard_setting yard_setting_table[] = {
    {SETTING(redis, TEXT), "redis://127.0.0.1:6379", .argument = "URL",
     .summary = "the Redis to use"},
    {SETTING(embedded, SWITCH), "false", .summary = "use a private Redis, which `serve` runs"},
    {SETTING(data_dir, PATH), "pathyard-data", .argument = "DIR",
     .summary = "where that Redis keeps its files"},
    {SETTING(partitions, NAMES), "main", .argument = "NAME",
     .summary = "a partition, or several, as a,b or game-0~63"},
    {SETTING(embedded_memory, SIZE), "0", "0", "1024GiB", "SIZE",
     "the embedded Redis's maxmemory; 0 for a quarter of the memory", false},
    {SETTING(threads, COUNT), "0", "0", "256", "N", "search threads; 0 for one for each CPU", true},
    {SETTING(http, TEXT), "", .argument = "HOST:PORT",
     .summary = "serve metrics, health and the inspector here"},
    {SETTING(inspector_token, TEXT), "", .argument = "TOKEN",
     .summary = "what opens the inspector; needed beyond loopback"},
    {SETTING(log_level, LEVEL), "info", .argument = "LEVEL",
     .summary = "debug, info, warn or error", .reloads = true},
    {SETTING(memory_limit, SIZE), "auto", "32MiB", "1024GiB", "SIZE",
     "all that a worker may use; auto is the container's limit, or half of the machine", true},
    {SETTING(cache_size, SIZE), "auto", "0", "1024GiB", "SIZE",
     "memory for search structures; auto is 3/8 of the limit", true},
    {SETTING(field_cache_size, SIZE), "auto", "0", "1024GiB", "SIZE",
     "memory for flow fields; auto is 1/8 of the limit", true},
    {SETTING(unread_limit, SIZE), "256MiB", "64KiB", "1024GiB", "SIZE",
     "unread replies that one client may have", false},
    {SETTING(checkpoint_after, SIZE), "4MiB", "1KiB", "1024GiB", "SIZE",
     "old edits that are worth trimming", false},
    {SETTING(redis_timeout, TIME), "5s", "1s", "1h", "TIME", "the longest wait for Redis", false},
    {SETTING(lease, TIME), "5s", "200ms", "1h", "TIME", "silence after which jobs are taken over",
     false},
    {SETTING(drain_time, TIME), "25s", "0s", "1h", "TIME", "the longest wait for jobs at a stop",
     false},
    {SETTING(reply_ttl, TIME), "5m", "1s", "168h", "TIME", "how long unread replies are kept",
     false},
    {SETTING(slow_job, TIME), "250ms", "1ms", "168h", "TIME",
     "time over which a job is logged as slow", false},
    {SETTING(max_attempts, COUNT), "5", "3", "1000", "N", "workers that a job may outlive", false},
    {SETTING(worlds, WORLDS), .default_value = NULL},
    {0},
};

typedef struct {
    const char *name;
    uint64_t worth;
} unit;

static const unit no_units[] = {{"", 1}, {0}};
static const unit time_units[] = {{"ms", 1},      {"s", 1000},    {"m", 60000},
                                  {"min", 60000}, {"h", 3600000}, {0}};
static const unit size_units[] = {{"", 1},          {"B", 1},           {"KiB", 1 << 10},
                                  {"MiB", 1 << 20}, {"GiB", 1 << 30},   {"kB", 1000},
                                  {"MB", 1000000},  {"GB", 1000000000}, {0}};

bool yard_settings_refuse(yard_settings_error *error, const char *place, const char *format, ...)
{
    int used = snprintf(error->text, sizeof error->text, "%.700s: ", place);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text + used, sizeof error->text - (size_t)used, format, arguments);
    va_end(arguments);
    for (char *letter = error->text; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = '?';
    return false;
}

static bool read_amount(const char *text, const unit *units, double *amount)
{
    size_t digits = strspn(text, "0123456789.");
    char *end;
    double number = strtod(text, &end);
    if (digits == 0 || end != text + digits)
        return false;
    end += strspn(end, " ");
    while (units->name && strcasecmp(units->name, end) != 0)
        units++;
    *amount = number * (double)units->worth;
    /* A fraction needs a unit that it can be a fraction of. */
    return units->name && (units->worth > 1 || !memchr(text, '.', digits));
}

static bool assign_amount(uint64_t *value, const yard_setting *setting, const char *text,
                          const char *place, yard_settings_error *error)
{
    const unit *units = no_units;
    const char *what = "a whole number";
    if (setting->kind == YARD_SETTING_SIZE) {
        units = size_units;
        what = "a size (B, KiB, MiB or GiB)";
    } else if (setting->kind == YARD_SETTING_TIME) {
        units = time_units;
        what = "a time with its unit (ms, s, m or h)";
    }
    bool takes_auto = strcmp(setting->default_value, "auto") == 0;
    if (takes_auto && strcasecmp(text, "auto") == 0) {
        *value = YARD_AUTO;
        return true;
    }
    double amount;
    double min;
    double max;
    if (!read_amount(text, units, &amount) || !read_amount(setting->min, units, &min) ||
        !read_amount(setting->max, units, &max) || amount < min || amount > max)
        return yard_settings_refuse(error, place, "expected %s from %s to %s%s, not \"%.40s\"",
                                    what, setting->min, setting->max, takes_auto ? ", or auto" : "",
                                    text);
    *value = (uint64_t)amount;
    return true;
}

/* The word's place in a list that ends with NULL, or -1. */
static int place_of(const char *word, const char *const *words)
{
    for (int place = 0; words[place]; place++)
        if (strcasecmp(words[place], word) == 0)
            return place;
    return -1;
}

static bool assign_switch(bool *value, const char *text, const char *place,
                          yard_settings_error *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    int found = place_of(text, words);
    *value = found % 2 == 1;
    return found >= 0 ||
           yard_settings_refuse(error, place, "expected true or false, not \"%.40s\"", text);
}

static bool assign_level(uint64_t *value, const char *text, const char *place,
                         yard_settings_error *error)
{
    static const char *const words[] = {"debug", "info", "warn", "error", NULL};
    int found = place_of(text, words);
    *value = (uint64_t)found;
    return found >= 0 ||
           yard_settings_refuse(error, place, "expected debug, info, warn or error, not \"%.40s\"",
                                text);
}

bool yard_setting_check_name(const char *name, const char *place, yard_settings_error *error)
{
    return yard_name_valid(yard_bytes_of(name)) ||
           yard_settings_refuse(error, place, "a name is " YARD_NAME_RULE ", not \"%.40s\"", name);
}

static bool append_names(yard_strings *names, const char *text, const char *place,
                         yard_settings_error *error)
{
    yard_partition_list list = {0};
    const char *fault = yard_partition_list_read(&list, text);
    if (!fault && names->count + list.count > YARD_MAX_PARTITIONS)
        fault = YARD_TOO_MANY_PARTITIONS;
    for (size_t i = 0; !fault && i < list.count; i++) {
        char *name = strdup(list.items[i].text);
        if (!name || !YARD_PUSH(*names, name)) {
            free(name);
            fault = "out of memory";
        }
    }
    free(list.items);
    return !fault || yard_settings_refuse(error, place, "%s, not \"%.40s\"", fault, text);
}

bool yard_setting_assign(yard_settings *settings, const yard_setting *setting, const char *text,
                         const char *place, yard_settings_error *error)
{
    void *value = yard_setting_in(settings, setting);
    switch (setting->kind) {
    case YARD_SETTING_TEXT:
    case YARD_SETTING_PATH:
        free(*(char **)value);
        *(char **)value = strdup(text);
        return *(char **)value || yard_settings_refuse(error, place, "out of memory");
    case YARD_SETTING_SWITCH:
        return assign_switch(value, text, place, error);
    case YARD_SETTING_LEVEL:
        return assign_level(value, text, place, error);
    case YARD_SETTING_NAMES:
        return append_names(value, text, place, error);
    default:
        return assign_amount(value, setting, text, place, error);
    }
}

void yard_strings_clear(yard_strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        free(strings->items[i]);
    free(strings->items);
    *strings = (yard_strings){0};
}

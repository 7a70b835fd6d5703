/* What the program's commands have in common. */
#pragma once
#include <jansson.h>

#include "config/settings.h"
#include "service/base/complain.h"

typedef struct {
    const char *name;
    const char *argument; /* NULL if it takes none */
    const char *summary;
} yard_option;

#define YARD_TIMEOUT_OPTION                                                                        \
    {                                                                                              \
        "timeout", "SECONDS", "how long to wait for a reply [30]"                                  \
    }
#define YARD_REPLACE_OPTION                                                                        \
    {                                                                                              \
        "replace", NULL, "overwrite a world that has the name already"                             \
    }

/* A command line, taken apart. Its texts are argv's. */
typedef struct {
    const struct yard_command *command;
    const char **words; /* those that are not flags, after the command's name */
    size_t word_count;
    yard_sources sources; /* with every flag, the command's own too */
    yard_settings settings;
    uint32_t timeout_ms; /* from YARD_TIMEOUT_OPTION */
} yard_call;

enum { YARD_MAX_OPTIONS = 64 };

typedef struct {
    yard_flag_help items[YARD_MAX_OPTIONS];
    char summaries[YARD_MAX_OPTIONS][160]; /* for those that are composed */
    size_t count;
} yard_option_list;

typedef struct yard_command {
    const char *name, *usage, *summary;
    size_t min_words, max_words;
    const yard_option *options;                         /* ends with a NULL name; NULL for none */
    void (*list_first_options)(yard_option_list *list); /* from an option table; may be NULL */
    size_t setting_flags;        /* how many of the settings it takes as flags, from the first */
    bool ignores_settings;       /* so that bad ones cannot stop it */
    int (*run)(yard_call *call); /* returns the exit status */
} yard_command;

/* The settings that say where a partition is come first. */
#define YARD_CLIENT_FLAGS 4
#define YARD_ALL_FLAGS SIZE_MAX

extern const yard_command yard_command_serve, yard_command_demo, yard_command_load,
    yard_command_info, yard_command_path, yard_command_reach, yard_command_field,
    yard_command_status, yard_command_save, yard_command_restore, yard_command_export,
    yard_command_dead, yard_command_skip, yard_command_force, yard_command_send_requests,
    yard_command_stress, yard_command_manual, yard_command_completion;

/* In the order of the help. It ends with NULL. */
extern const yard_command *const yard_commands[];

/* The command's own options, and then the settings that it takes as flags. */
void yard_command_options(const yard_command *command, yard_option_list *list);

static inline bool yard_option_shows_default(const yard_flag_help *option)
{
    return option->argument && option->default_value && option->default_value[0];
}

/* The last value given, "true" for a flag that takes none, or NULL. */
static inline const char *yard_call_option(const yard_call *call, const char *name)
{
    return yard_sources_flag(&call->sources, name);
}

typedef struct {
    double default_value, min, max;
    const char *unit; /* such as "seconds"; NULL for an integer */
} yard_number_rule;

/* A flag's value, or the default if it was not given. False after complaining. */
bool yard_call_number(const yard_call *call, const char *name, yard_number_rule rule,
                      double *number);

/* One line on stdout. */
void yard_print_json(const json_t *value);

/* Complains, adds the usage, and returns YARD_EXIT_USAGE. */
__attribute__((format(printf, 2, 3))) int yard_call_misuse(const yard_call *call,
                                                           const char *format, ...);

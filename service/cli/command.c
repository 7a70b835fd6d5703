#include "service/cli/command.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const yard_command *const yard_commands[] = {&yard_command_serve,
                                             &yard_command_demo,
                                             &yard_command_load,
                                             &yard_command_info,
                                             &yard_command_path,
                                             &yard_command_reach,
                                             &yard_command_field,
                                             &yard_command_send_requests,
                                             &yard_command_stress,
                                             &yard_command_status,
                                             &yard_command_save,
                                             &yard_command_restore,
                                             &yard_command_export,
                                             &yard_command_dead,
                                             &yard_command_skip,
                                             &yard_command_force,
                                             &yard_command_manual,
                                             &yard_command_completion,
                                             NULL};

static void add_option(yard_option_list *list, yard_option option)
{
    yard_flag_help *added = &list->items[list->count++];
    *added = (yard_flag_help){.argument = option.argument, .summary = option.summary};
    snprintf(added->name, sizeof added->name, "%s", option.name);
}

void yard_command_options(const yard_command *command, yard_option_list *list)
{
    list->count = 0;
    if (command->list_first_options)
        command->list_first_options(list);
    for (const yard_option *option = command->options; option && option->name; option++)
        add_option(list, *option);
    if (command->setting_flags > 0)
        add_option(list, (yard_option){"config", "FILE", "a YAML file of settings"});
    for (size_t i = 0;
         i < command->setting_flags && yard_settings_flag(i, &list->items[list->count]); i++)
        list->count++;
}

bool yard_call_number(const yard_call *call, const char *name, yard_number_rule rule,
                      double *number)
{
    const char *text = yard_call_option(call, name);
    char *end = NULL;
    *number = text ? strtod(text, &end) : rule.default_value;
    if (!text || (end > text && !*end && *number >= rule.min && *number <= rule.max &&
                  (rule.unit || *number == floor(*number))))
        return true;
    yard_complain("--%s: expected %s from %.15g to %.15g", name,
                  rule.unit ? rule.unit : "a whole number", rule.min, rule.max);
    return false;
}

int yard_call_misuse(const yard_call *call, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    yard_complain("%s", message);
    if (call->command)
        fprintf(stderr, "Usage: pathyard %s %s\nTry 'pathyard %s --help'.\n", call->command->name,
                call->command->usage, call->command->name);
    else
        fputs("Try 'pathyard --help'.\n", stderr);
    return YARD_EXIT_USAGE;
}

void yard_print_json(const json_t *value)
{
    json_dumpf(value, stdout, JSON_COMPACT | JSON_REAL_PRECISION(15));
    putchar('\n');
}

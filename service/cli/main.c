#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/nearest.h"
#include "queue/tls.h"
#include "service/base/allocator.h"
#include "service/cli/command.h"

static int print_overview(FILE *out)
{
    fputs("Pathyard, a pathfinding service for games.\n\nUsage: pathyard COMMAND [ARGUMENTS]\n\n",
          out);
    for (const yard_command *const *command = yard_commands; *command; command++)
        fprintf(out, "  %-12s%s\n", (*command)->name, (*command)->summary);
    fputs("\n'pathyard COMMAND --help' describes a command; 'pathyard --version' gives the "
          "release.\n",
          out);
    return out == stdout ? YARD_EXIT_OK : YARD_EXIT_USAGE;
}

static int print_help(const yard_command *command, const yard_option_list *options)
{
    printf("Usage: pathyard %s %s\n%s\n\n", command->name, command->usage, command->summary);
    for (const yard_flag_help *option = options->items; option < options->items + options->count;
         option++) {
        int width = printf("  --%s %s", option->name, option->argument ? option->argument : "");
        printf("%*s%s", width < 28 ? 28 - width : 1, "", option->summary);
        if (yard_option_shows_default(option))
            printf(" [%s]", option->default_value);
        putchar('\n');
    }
    return YARD_EXIT_OK;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

/* Takes "--name value" or "--name=value" from *next. Returns an exit status. */
static int read_flag(yard_call *call, const yard_option_list *options, char ***next,
                     yard_flag *flag)
{
    char *name = *(*next)++ + strlen("--");
    char *equals = strchr(name, '=');
    char typed[64];
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(name, "="), name);
    yard_nearest nearest = {.typed = typed};
    for (const yard_flag_help *option = options->items; option < options->items + options->count;
         option++) {
        yard_nearest_offer(&nearest, option->name);
        if (strcmp(option->name, typed) != 0)
            continue;
        if (!equals && option->argument && !**next)
            return yard_call_misuse(call, "--%s needs a %s", typed, option->argument);
        if (equals && !option->argument && !option->default_value)
            return yard_call_misuse(call, "--%s takes no value", typed);
        *flag = (yard_flag){option->name, equals ? equals + 1 : "true"};
        if (!equals && option->argument)
            flag->value = *(*next)++;
        return YARD_EXIT_OK;
    }
    return nearest.best[0] ? yard_call_misuse(call, "unknown flag --%s; did you mean --%s?", typed,
                                              nearest.best)
                           : yard_call_misuse(call, "unknown flag --%s", typed);
}

static bool read_timeout(yard_call *call)
{
    enum { DEFAULT_S = 30, MAX_S = 86400 };
    double seconds;
    if (!yard_call_number(call, "timeout", (yard_number_rule){DEFAULT_S, 0.001, MAX_S, "seconds"},
                          &seconds))
        return false;
    call->timeout_ms = (uint32_t)(seconds * 1000);
    return true;
}

/* `flags` and call->words have room for every argument. */
static int read_and_run(yard_call *call, char **next, yard_flag *flags)
{
    yard_option_list options;
    yard_command_options(call->command, &options);
    while (*next) {
        int status = YARD_EXIT_OK;
        if (asks_for_help(*next))
            return print_help(call->command, &options);
        if (strncmp(*next, "--", 2) == 0)
            status = read_flag(call, &options, &next, &flags[call->sources.flag_count++]);
        else
            call->words[call->word_count++] = *next++;
        if (status != YARD_EXIT_OK)
            return status;
    }
    if (call->word_count < call->command->min_words)
        return yard_call_misuse(call, "too few arguments");
    if (call->word_count > call->command->max_words)
        return yard_call_misuse(call, "too many arguments");
    if (!read_timeout(call))
        return YARD_EXIT_USAGE;
    call->sources.file = yard_call_option(call, "config");
    yard_settings_error error;
    if (!call->command->ignores_settings &&
        !yard_settings_load(&call->sources, &call->settings, &error)) {
        yard_complain("%s", error.text);
        return YARD_EXIT_USAGE;
    }
    return call->command->run(call);
}

static int run_command(int argc, char **argv)
{
    yard_call call = {.sources.environment = getenv};
    yard_nearest nearest = {.typed = argv[1]};
    for (const yard_command *const *command = yard_commands; *command; command++) {
        yard_nearest_offer(&nearest, (*command)->name);
        if (strcmp((*command)->name, argv[1]) == 0)
            call.command = *command;
    }
    if (!call.command)
        return yard_call_misuse(&call, "unknown command \"%s\"; did you mean \"%s\"?", argv[1],
                                nearest.best);
    yard_flag *flags = calloc((size_t)argc, sizeof *flags);
    call.sources.flags = flags;
    call.words = calloc((size_t)argc, sizeof(char *));
    int status =
        flags && call.words ? read_and_run(&call, argv + 2, flags) : yard_complain("out of memory");
    yard_settings_clear(&call.settings);
    free(call.words);
    free(flags);
    return status;
}

int main(int argc, char **argv)
{
    yard_tls_skip_exit_cleanup();
    signal(SIGPIPE, SIG_IGN);
    yard_allocator_install();
    int status = YARD_EXIT_OK;
    if (argc < 2)
        status = print_overview(stderr);
    else if (asks_for_help(argv[1]) || strcmp(argv[1], "help") == 0)
        status = print_overview(stdout);
    else if (strcmp(argv[1], "--version") == 0)
        puts("pathyard " PATHYARD_VERSION);
    else
        status = run_command(argc, argv);
    if (fflush(stdout) != 0 && errno != EPIPE)
        status = yard_complain("cannot write the output: %s", strerror(errno));
    return status;
}

/* `completion`: scripts for shells, from the tables that the command line is read by. */
#include <stdio.h>
#include <string.h>

#include "maps/base/array.h"
#include "service/cli/command.h"

static bool names_a_path(const char *placeholders)
{
    return placeholders && (strstr(placeholders, "FILE") || strstr(placeholders, "DIR"));
}

/* In single quotes, which end around each quote of the text. */
static void print_quoted(const char *text, const char *needing_backslash)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr(needing_backslash, *text) ? "\\" : "", *text);
    }
}

static void print_bash_command(const yard_command *command, const yard_option_list *options)
{
    printf("    %s)\n        takes_files=%s\n        flags='--help", command->name,
           names_a_path(command->usage) ? "yes" : "");
    for (size_t i = 0; i < options->count; i++)
        printf(" --%s", options->items[i].name);
    puts("'\n        case $previous in");
    for (size_t i = 0; i < options->count; i++)
        if (options->items[i].argument)
            printf("        --%s) flags='' takes_files=%s ;;\n", options->items[i].name,
                   names_a_path(options->items[i].argument) ? "yes" : "");
    puts("        esac\n        ;;");
}

static void print_bash_name(const yard_command *command)
{
    printf(" %s", command->name);
}

static void print_zsh_command(const yard_command *command, const yard_option_list *options)
{
    printf("%s)\n    _arguments '--help[describe the command]'", command->name);
    for (const yard_flag_help *option = options->items; option < options->items + options->count;
         option++) {
        printf(" \\\n        '*--%s%s[", option->name, option->argument ? "=" : "");
        print_quoted(option->summary, "[]\\");
        putchar(']');
        if (option->argument) {
            putchar(':');
            print_quoted(option->argument, ":");
            printf(":%s", names_a_path(option->argument) ? "_files" : " ");
        }
        putchar('\'');
    }
    printf(" \\\n        '*:argument:%s'\n    ;;\n",
           names_a_path(command->usage) ? "_files" : "()");
}

static void print_zsh_name(const yard_command *command)
{
    printf("    '%s:", command->name);
    print_quoted(command->summary, "");
    puts("'");
}

static void print_fish_description(const char *summary)
{
    fputs(" -d '", stdout);
    print_quoted(summary, "\\");
    puts("'");
}

static void print_fish_command(const yard_command *command, const yard_option_list *options)
{
    if (names_a_path(command->usage))
        printf("complete -c pathyard -n '__pathyard_runs %s' -F\n", command->name);
    for (const yard_flag_help *option = options->items; option < options->items + options->count;
         option++) {
        printf("complete -c pathyard -n '__pathyard_runs %s' -l %s", command->name, option->name);
        if (option->argument)
            fputs(names_a_path(option->argument) ? " -rF" : " -x", stdout);
        print_fish_description(option->summary);
    }
}

static void print_fish_name(const yard_command *command)
{
    printf("complete -c pathyard -n __fish_use_subcommand -a %s", command->name);
    print_fish_description(command->summary);
}

/* A script lists the commands, and then says what each one takes. */
typedef struct {
    const char *name, *opening, *middle, *closing;
    void (*print_name)(const yard_command *command);
    void (*print_command)(const yard_command *command, const yard_option_list *options);
} shell;

static const shell shells[] = {
    {"bash",
     "_pathyard() {\n"
     "    local word=$2 previous=$3 flags='' takes_files=''\n"
     "    local commands='--help --version",
     "'\n"
     "    COMPREPLY=()\n"
     "    if ((COMP_CWORD == 1)); then\n"
     "        mapfile -t COMPREPLY < <(compgen -W \"$commands\" -- \"$word\")\n"
     "        return\n"
     "    fi\n"
     "    if [[ $previous == = ]]; then\n"
     "        previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
     "    fi\n"
     "    case ${COMP_WORDS[1]} in\n",
     "    esac\n"
     "    if [[ $takes_files && $word != -* ]]; then\n"
     "        compopt -o default\n"
     "    else\n"
     "        mapfile -t COMPREPLY < <(compgen -W \"$flags\" -- \"$word\")\n"
     "    fi\n"
     "}\n"
     "complete -F _pathyard pathyard\n",
     print_bash_name, print_bash_command},
    {"zsh",
     "#compdef pathyard\n"
     "local -a subcommands=(\n",
     ")\n"
     "if ((CURRENT == 2)); then\n"
     "    _describe command subcommands\n"
     "    return\n"
     "fi\n"
     "shift words\n"
     "((CURRENT--))\n"
     "case $words[1] in\n",
     "esac\n", print_zsh_name, print_zsh_command},
    {"fish",
     "function __pathyard_runs\n"
     "    set -l words (commandline -opc)\n"
     "    test \"$words[2]\" = $argv[1]\n"
     "end\n"
     "complete -c pathyard -f\n"
     "complete -c pathyard -l help\n",
     "", "", print_fish_name, print_fish_command},
};

static void print_script(const shell *chosen)
{
    fputs(chosen->opening, stdout);
    for (const yard_command *const *command = yard_commands; *command; command++)
        chosen->print_name(*command);
    fputs(chosen->middle, stdout);
    for (const yard_command *const *command = yard_commands; *command; command++) {
        yard_option_list options;
        yard_command_options(*command, &options);
        chosen->print_command(*command, &options);
    }
    fputs(chosen->closing, stdout);
}

static int completion(yard_call *call)
{
    for (size_t i = 0; i < YARD_COUNT_OF(shells); i++) {
        if (strcmp(shells[i].name, call->words[0]) == 0) {
            print_script(&shells[i]);
            return YARD_EXIT_OK;
        }
    }
    return yard_call_misuse(call, "expected bash, zsh or fish, not \"%s\"", call->words[0]);
}

const yard_command yard_command_completion = {
    .name = "completion",
    .usage = "bash | zsh | fish",
    .summary = "Print a shell's script for completing commands and flags.",
    .min_words = 1,
    .max_words = 1,
    .ignores_settings = true,
    .run = completion,
};

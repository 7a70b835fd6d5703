/* `manual`: the man page, from the tables that the command line is read by. */
#include <stdio.h>

#include "service/cli/command.h"

static const char opening[] =
    ".TH PATHYARD 1 \"\" \"Pathyard " PATHYARD_VERSION "\" \"User Commands\"\n"
    ".nh\n"
    ".ad l\n"
    ".SH NAME\n"
    "pathyard \\- a pathfinding service for games\n"
    ".SH SYNOPSIS\n"
    ".B pathyard\n"
    ".I COMMAND\n"
    ".RI [ ARGUMENTS ]\n"
    ".br\n"
    ".B pathyard \\-\\-help | \\-\\-version\n"
    ".SH DESCRIPTION\n"
    "Games put requests for paths, flow fields and changes to their worlds on Redis streams, as\n"
    "JSON, and workers answer them.\n"
    ".B pathyard serve\n"
    "runs a worker. The other commands load worlds, ask about them, and look after a service.\n"
    ".PP\n"
    "A flag's value follows a space or an equals sign. Defaults are in brackets.\n"
    ".SH COMMANDS\n";

static const char closing[] =
    ".SH ENVIRONMENT\n"
    "Each flag of\n"
    ".B serve\n"
    "is a setting. A flag beats the environment, which beats the YAML file. For example,\n"
    ".B \\-\\-cache\\-size\n"
    "is the variable\n"
    ".B PATHYARD_CACHE_SIZE\n"
    "and the key\n"
    ".BR cache_size .\n"
    ".TP\n"
    ".B PATHYARD_CONFIG\n"
    "The YAML file.\n"
    ".TP\n"
    ".B PATHYARD_PARTITIONS\n"
    "The partitions, with commas between them; game\\-0~63 is a range.\n"
    ".SH EXIT STATUS\n"
    "0 for an answer, even \\(lqunreachable\\(rq; 1 for a failure; and 2 for a mistake in the\n"
    "arguments or settings.\n"
    ".SH EXAMPLES\n"
    ".EX\n"
    "pathyard serve \\-\\-embedded &\n"
    "pathyard load keep keep.png \\-\\-embedded\n"
    "pathyard path keep 0,0 4,2 \\-\\-draw \\-\\-embedded\n"
    "pathyard send \\(aq{\"op\":\"info\",\"world\":\"keep\"}\\(aq \\-\\-embedded\n"
    "pathyard stress keep \\-\\-rate 1000 \\-\\-embedded\n"
    ".EE\n"
    ".SH SEE ALSO\n"
    ".BR redis\\-server (1).\n"
    "The protocol, the map formats and the settings are described in\n"
    ".IR share/doc/pathyard ,\n"
    "under the prefix that the program is installed in.\n";

/* Typeset hyphens and quotes could not be pasted into a shell. */
static void print_escaped(const char *markup, const char *text)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['`'] = "\\(ga", ['"'] = "\\(dq"};
    fputs(markup, stdout);
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++) {
        if (*letter < 128 && escapes[*letter])
            fputs(escapes[*letter], stdout);
        else
            putchar(*letter);
    }
}

static void print_command(const yard_command *command)
{
    print_escaped(".SS pathyard ", command->name);
    print_escaped(" ", command->usage);
    print_escaped("\n\\&", command->summary);
    yard_option_list options;
    yard_command_options(command, &options);
    for (const yard_flag_help *option = options.items; option < options.items + options.count;
         option++) {
        print_escaped("\n.TP\n\\fB\\-\\-", option->name);
        if (option->argument)
            print_escaped(" \\fI", option->argument);
        print_escaped("\\fR\n\\&", option->summary);
        if (yard_option_shows_default(option)) {
            print_escaped(" [", option->default_value);
            putchar(']');
        }
    }
    putchar('\n');
}

static int manual(yard_call *call)
{
    (void)call;
    fputs(opening, stdout);
    for (const yard_command *const *command = yard_commands; *command; command++)
        print_command(*command);
    fputs(closing, stdout);
    return YARD_EXIT_OK;
}

const yard_command yard_command_manual = {
    .name = "manual",
    .usage = "",
    .summary = "Print the man page, as roff.",
    .ignores_settings = true,
    .run = manual,
};

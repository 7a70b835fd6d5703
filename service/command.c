#include "service/command.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *yard_call_option(const yard_call *call, const char *name)
{
    for (size_t i = call->sources.flag_count; i-- > 0;)
        if (strcmp(call->sources.flags[i].name, name) == 0)
            return call->sources.flags[i].value;
    return NULL;
}

/* Messages quote other people's text, which must not be able to drive the terminal. */
__attribute__((format(printf, 1, 0))) static void print_error(const char *format, va_list arguments)
{
    char message[2048];
    vsnprintf(message, sizeof message, format, arguments);
    for (char *letter = message; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = '?';
    fprintf(stderr, "pathyard: %s\n", message);
}

int yard_complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_error(format, arguments);
    va_end(arguments);
    return YARD_EXIT_FAILED;
}

int yard_call_misuse(const yard_call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_error(format, arguments);
    va_end(arguments);
    if (call->command)
        fprintf(stderr, "Usage: pathyard %s %s\nTry 'pathyard %s --help'.\n", call->command->name,
                call->command->usage, call->command->name);
    else
        fputs("Try 'pathyard --help'.\n", stderr);
    return YARD_EXIT_USAGE;
}

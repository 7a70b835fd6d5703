#include "service/base/complain.h"

#include <ctype.h>
#include <stdio.h>

/* Messages quote other people's text, which must not be able to drive the terminal. */
void yard_vcomplain(const char *format, va_list arguments)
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
    yard_vcomplain(format, arguments);
    va_end(arguments);
    return YARD_EXIT_FAILED;
}

#include "service/base/complain.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

/* Messages quote other people's text, which must not be able to drive the terminal. */
int yard_complain(const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *letter = message; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            *letter = '?';
    fprintf(stderr, "pathyard: %s\n", message);
    return YARD_EXIT_FAILED;
}

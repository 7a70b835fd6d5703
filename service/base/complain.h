/* The program's error messages, on stderr, and its exit statuses. */
#pragma once

enum { YARD_EXIT_OK = 0, YARD_EXIT_FAILED = 1, YARD_EXIT_USAGE = 2 };

/* Prints "pathyard: " and one line. Returns YARD_EXIT_FAILED. */
__attribute__((format(printf, 1, 2))) int yard_complain(const char *format, ...);

/* The program's error messages, on stderr, and its exit statuses. */
#pragma once
#include <stdarg.h>

enum { YARD_EXIT_OK = 0, YARD_EXIT_FAILED = 1, YARD_EXIT_USAGE = 2 };

/* Prints "pathyard: " and one line. Returns YARD_EXIT_FAILED. */
__attribute__((format(printf, 1, 2))) int yard_complain(const char *format, ...);
__attribute__((format(printf, 1, 0))) void yard_vcomplain(const char *format, va_list arguments);

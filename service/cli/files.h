/* Whole files of bytes, for the commands that send or save them. */
#pragma once
#include "maps/base/array.h"

/* Zeroed, it is empty. Free `items` whether or not it was read. */
typedef YARD_ARRAY(char) yard_owned_bytes;

/* Both read no more than one edit can hold, and are false after complaining. */
bool yard_file_read(const char *path, yard_owned_bytes *bytes);
bool yard_file_read_stdin(yard_owned_bytes *bytes);

/* The same for a file of saved worlds, which may be of any size. */
bool yard_file_read_saved(const char *path, yard_owned_bytes *bytes);

/* False, after complaining, for a device, a pipe or a folder. */
bool yard_file_is_replaceable(const char *path);

/* An earlier file of the name stays whole until the new one is. False after complaining. */
bool yard_file_replace(const char *path, const void *bytes, size_t size);

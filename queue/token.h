/* Names that no other process or run has. */
#pragma once

typedef struct {
    char text[96];
} yard_token;

/* The label, the process's ID and a random number. */
yard_token yard_token_create(const char *label);

/* The record that a world has lost edits. A replica works these out (workers/replica/losses.h), and
 * the workers of a partition share them (queue/losses.h). */
#pragma once
#include "maps/base/hash.h"
#include "maps/base/version.h"

typedef struct {
    char key[2 * YARD_MAX_NAME + 2]; /* a world's name; or that, a space and a client's */
    yard_id version;
    yard_hash content;
    bool is_over;
} yard_loss_record;

/* The partition's record of worlds that have lost edits, which its workers share.
 * workers/replica/losses.h says what the records mean. */
#pragma once
#include "maps/base/loss.h"
#include "queue/registration.h"

enum { YARD_LOSS_TEXT_SIZE = YARD_ID_TEXT_SIZE + 2 * 17 };

/* As it is stored: the version and the content's halves in hexadecimal, with spaces between.
 * Returns `text`. */
const char *yard_loss_format(yard_id version, yard_hash content, char text[YARD_LOSS_TEXT_SIZE]);

/* Sets *records to an array that the caller frees. */
bool yard_losses_read(yard_connection *connection, yard_loss_record **records, size_t *count);

/* Stores each unless its key has a later version or, if it is over, deletes it. */
bool yard_losses_write(yard_connection *connection, const yard_loss_record *records, size_t count);

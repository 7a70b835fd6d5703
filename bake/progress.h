/* Says on stderr how far a bake has come, once it has taken long enough to be noticed. */
#pragma once

/* `done` is from 0 to 1, of this stage. */
void yard_progress(const char *stage, double done);

/* Clears a terminal's line. */
void yard_progress_end(void);

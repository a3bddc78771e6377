/* What the pipeline does with the positions: evaluate them, write them in another format, or hand them on. */
#pragma once

#include "base/part.h"
#include "base/sink.h"

/* Which fragments are gathered into whole positions first. */
enum holding { HOLD_NONE, HOLD_UNKNOWN_LENGTHS, HOLD_ALL };

/* Every function may be null. In `fold` and `consume`, which run on any thread, an ERROR_INPUT is at a
 * position of the part, and its message goes on from "position N". */
struct consumer {
    void *context;
    enum holding holding;
    bool (*fold)(void *context, struct part *fragment, struct error *error);
    bool (*consume)(void *context, const struct part *part, struct sink *sink, struct totals *totals,
                    struct error *error);

    /* Takes what `consume` wrote, in order, if the job has no destination. */
    bool (*receive)(void *context, struct view bytes, struct error *error);

    /* What stands before and after that in a destination. */
    bool (*opening)(void *context, const struct totals *totals, struct buffer *buffer, struct error *error);
    bool (*closing)(void *context, const struct totals *totals, struct buffer *buffer, struct error *error);
    bool opens_with_count;
    bool has_fixed_opening; /* its size does not depend on the count */
};

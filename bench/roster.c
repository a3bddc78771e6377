#include "roster.h"

#include <stdio.h>

#include "base/buffer.h"

/* The linker's names for the two ends of the section that ADD_CONTENDER fills. */
extern const struct contender_entry __start_contenders[], __stop_contenders[];

static struct buffer entrants;

static _Noreturn void refuse(const char *name, const char *reason) {
    fprintf(stderr, "nimsum-bench: the kernel '%s' %s\n", name, reason);
    exit(2);
}

static void enter(struct entrant entrant) {
    struct error error;
    if (!buffer_append(&entrants, &entrant, sizeof entrant, &error)) refuse(entrant.name, error.message);
}

static bool is_entered(const char *name, size_t from, size_t to) {
    for (size_t index = from; index < to; index++)
        if (same_text(ITEMS(struct entrant, entrants)[index].name, name)) return true;
    return false;
}

/* Enters the forms that were compiled for this tier, but for those that a better tier has given. */
static void enter_contenders(const char *tier, size_t tier_count) {
    size_t better = ITEM_COUNT(struct entrant, entrants);
    for (const struct contender_entry *entry = __start_contenders; entry < __stop_contenders; entry++) {
        const struct contender *contender = entry->contender;
        const char *name = contender->name ? contender->name : "";
        if (!same_text(entry->tier, tier) || is_entered(name, tier_count, better) ||
            (contender->runs_here && !contender->runs_here()))
            continue;
        if (!*name || name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")])
            refuse(name, "needs a name of letters, digits and underscores");
        /* A tier has no load cases, so a ceiling may bear its name. */
        if (is_entered(name, contender->load ? tier_count : 0, ITEM_COUNT(struct entrant, entrants)))
            refuse(name, "has the name of another");
        enter((struct entrant){.name = name, .contender = contender});
    }
}

static int by_name(const void *first, const void *second) {
    return strcmp(((const struct entrant *)first)->name, ((const struct entrant *)second)->name);
}

static void enter_all(void) {
    for (size_t index = 0; kernel_tier(index); index++) {
        const struct kernel *own = &kernel_tier(index)->kernel;
        struct entrant tier = {.name = own->name};
        struct error unused;
        if (!kernel_select(&tier.kernel, tier.name, &unused)) continue;
        tier.has_own_parser = tier.kernel.parse == own->parse;
        enter(tier);
    }
    size_t tiers = ITEM_COUNT(struct entrant, entrants);
    for (size_t index = 0; index < tiers; index++)
        enter_contenders(ITEMS(struct entrant, entrants)[index].name, tiers);
    qsort(ITEMS(struct entrant, entrants) + tiers, ITEM_COUNT(struct entrant, entrants) - tiers,
          sizeof(struct entrant), by_name);
}

const struct entrant *entrant_at(size_t index) {
    if (!entrants.size) enter_all();
    return index < ITEM_COUNT(struct entrant, entrants) ? &ITEMS(struct entrant, entrants)[index] : NULL;
}

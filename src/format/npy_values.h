/* The elements of a NumPy array as heaps. */
#pragma once

#include "format/npy_header.h"
#include "kernel/kernel.h"

/* Whether good elements are heaps as they lie. */
bool npy_is_direct(struct npy_element element);

/* Writes heaps of the element's size to `target`, which may be the elements themselves and is unused if they
 * are direct. Returns how many come before the first bad one, whose cause is then in the error. */
size_t npy_convert(const struct kernel *kernel, struct npy_element element, struct span elements,
                   uint8_t *target, struct error *error);

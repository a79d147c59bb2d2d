/* threadpoolctl up to 3.6, which scikit-learn uses, calls dlopen inside dl_iterate_phdr. That takes
 * the loader's two locks in the wrong order, and deadlocks with a thread of ours that is loading a
 * driver. So Python's ctypes is given a dl_iterate_phdr that calls back with no lock held. */
#ifndef GUEST_CTYPES_H
#define GUEST_CTYPES_H

#include "elf/object.h"

/* It leaves any other object as it is. */
void guard_if_ctypes(const elf_object *object);

#endif

/* Rebinding on request, for a process that did not start with libblasmux. */
#ifndef BINDING_REBIND_H
#define BINDING_REBIND_H

#include <blasmux/base.h>

#include <stdbool.h>

/* Takes the imports of every object, now and as they are loaded, or gives them back. `folder` has
 * the module of load_hook.c. One thread at a time may call it. */
bmx_status set_takeover(const char *folder, bool takes);

/* In load_hook.c: what it calls for each object, with an address in that object. */
typedef void (*load_listener)(const void *initialised);
BMX_API extern _Atomic load_listener bmx_private_on_load;
#define LOAD_HOOK_MARK "bmx_private_on_load"

#endif

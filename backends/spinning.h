/* After each call, OpenBLAS's threads spin for a tenth of a second. In pip's wheels they do not
 * even yield, and the threads that stage a transfer wait for the cores a time slice at a time. */
#ifndef BACKENDS_SPINNING_H
#define BACKENDS_SPINNING_H

#include <stdbool.h>

/* As bmx_catalog_entry's stop_spinning, for every OpenBLAS that is loaded and not stripped. */
void stop_openblas_spinning(bool stops);

#endif

/* Our kernels on the host, with their results spoilt as the controls say. */
#ifndef FAULTY_SPOIL_H
#define FAULTY_SPOIL_H

#include "faulty.h"
#include "kernels/sparse/launch.h"

void run_and_spoil(const bmx_call *call);
void run_step_and_spoil(const sparse_launch *step);

#endif

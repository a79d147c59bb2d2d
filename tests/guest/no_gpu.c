/* Stands for NVIDIA's driver on a machine whose cards are all hidden or absent, unless
 * NO_GPU_HAS_ONE is set. */
#include <stdlib.h>

enum { NO_DEVICE = 100 };

int cuInit(unsigned flags) {
    (void)flags;
    return getenv("NO_GPU_HAS_ONE") ? 0 : NO_DEVICE;
}

int cuGetErrorString(int error, const char **text) {
    *text = error == NO_DEVICE ? "no CUDA-capable device is detected" : "?";
    return 0;
}

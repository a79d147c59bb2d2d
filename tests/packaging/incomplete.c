/* A plugin whose author has filled in nothing yet. */
#include <blasmux/backend.h>

const bmx_backend bmx_plugin = {.abi = BMX_BACKEND_ABI};

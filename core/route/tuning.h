/* The speeds that `blasmux tune` measured: a file for each device and library. */
#ifndef ROUTE_TUNING_H
#define ROUTE_TUNING_H

#include <blasmux/backend.h>

#include <limits.h>

typedef enum { TUNING_ABSENT, TUNING_LOADED, TUNING_DAMAGED, TUNING_FOREIGN } tuning_state;

/* False if there is no home for it. */
bool tuning_path(const char *backend, const bmx_device_info *info, char path[PATH_MAX]);

/* Changes *speed only if the whole file is good. */
tuning_state tuning_load(const char *backend, const bmx_device_info *info, bmx_speed *speed);

/* Replaces the file in one step. False with errno set. */
bool tuning_store(const char *backend, const bmx_device_info *info, const bmx_speed *speed);

#endif

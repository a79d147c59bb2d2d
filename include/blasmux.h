/* blasmux: one BLAS for the CPU, cuBLAS and CLBlast. This is the native API; <cblas.h> declares
 * the standard one. */
#ifndef BLASMUX_H
#define BLASMUX_H

#include <blasmux/base.h>
#include <blasmux/blas.h>
#include <blasmux/context.h>
#include <blasmux/factor.h>
#include <blasmux/interop.h>
#include <blasmux/market.h>
#include <blasmux/mat.h>
#include <blasmux/matrix.h>
#include <blasmux/reflector.h>
#include <blasmux/scalar.h>
#include <blasmux/solver.h>
#include <blasmux/sparse.h>
#include <blasmux/spectrum.h>
#include <blasmux/view.h>

#endif

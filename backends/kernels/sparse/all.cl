/* Every sparse kernel that devices have, for preludes that can include files. */
#include "csr.cl"

#include "dense.cl"
#include "expand.cl"
#include "product.cl"
#include "scan.cl"
#include "sort.cl"

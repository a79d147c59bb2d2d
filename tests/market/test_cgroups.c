/* The memory limit of a process's cgroups, from folders laid out as the kernel's are. */
#include "base/memory.h"
#include "scratch.h"

#include <stdlib.h>

static double limit_for(const char *list) {
    put_text("list", list);
    return cgroup_limit("list", ".");
}

TEST(the_lowest_limit_on_the_way_to_the_root_counts) {
    assert_shell("mkdir -p job/step/task memory/job");
    put_text("job/memory.max", "5000\n");
    put_text("job/step/memory.max", "7000\n");
    put_text("job/step/task/memory.max", "max\n");
    put_text("memory/memory.limit_in_bytes", "9000\n");
    put_text("memory/job/memory.limit_in_bytes", "3000\n");
    assert_equal(limit_for("0::/job/step/task\n"), 5000);
    assert_equal(limit_for("5:cpu:/other\n4:memory:/job\n0::/\n"), 3000);
    /* A container's list may name a group whose folder is its root. */
    assert_equal(limit_for("4:memory:/docker/0123\n"), 9000);
    assert_true(isinf(limit_for("0::/\n5:cpu:/job\nnonsense\n")));
    assert_true(isinf(cgroup_limit("none", ".")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lowest_limit_on_the_way_to_the_root_counts)};
    return RUN_IN_SCRATCH(tests);
}

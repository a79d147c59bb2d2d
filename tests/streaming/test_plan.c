/* Schedules, without a device: each is played through in the most hostile order that it allows. */
#include "stream/plan.h"
#include "suite/cases.h"
#include "support.h"

#include <stdlib.h>

enum { TILE_BYTES = 32 * 32 * 8, MAX_TILES = 64 };

/* A tile, and how many steps have written it. */
typedef struct {
    tile tile;
    int version;
} content;

typedef struct {
    bmx_call call;
    plan plan;
    content *slots;
    int on_host[MAX_TILES][MAX_TILES];
    int (*wanted)[3]; /* the versions that each step must see */
    int loads, steps, stores;
} game;

static void work_out_versions(game *g) {
    int versions[MAX_TILES][MAX_TILES] = {{0}};
    for (int at = 0; at < g->plan.step_count; at++) {
        tile tiles[3];
        term_tiles(&g->call, g->plan.steps[at].term, tiles);
        for (int role = 0; role < 3; role++)
            g->wanted[at][role] =
                tiles[role].operand == BMX_C ? versions[tiles[role].row][tiles[role].col] : 0;
        versions[tiles[BMX_C].row][tiles[BMX_C].col]++;
    }
}

static bool try_load(game *g) {
    const transfer *next = &g->plan.loads[g->loads];
    if (g->loads == g->plan.load_count || next->after_steps > g->steps ||
        next->after_stores > g->stores)
        return false;
    const int version =
        next->tile.operand == BMX_C ? g->on_host[next->tile.row][next->tile.col] : 0;
    g->slots[next->slot] = (content){next->tile, version};
    return ++g->loads;
}

static bool try_step(game *g) {
    const step *next = &g->plan.steps[g->steps];
    tile tiles[3];
    if (g->steps == g->plan.step_count || next->after_loads > g->loads ||
        next->after_stores > g->stores)
        return false;
    term_tiles(&g->call, next->term, tiles);
    if (next->term.is_first && !reads_operand(&g->call, BMX_C))
        g->slots[next->slots[BMX_C]] = (content){tiles[BMX_C], 0};
    for (int role = 0; role < 3; role++)
        if (tiles[role].operand != NO_TILE)
            assert_memory_equal(&g->slots[next->slots[role]],
                                (&(content){tiles[role], g->wanted[g->steps][role]}),
                                sizeof(content));
    g->slots[next->slots[BMX_C]].version++;
    return ++g->steps;
}

static bool try_store(game *g) {
    const transfer *next = &g->plan.stores[g->stores];
    if (g->stores == g->plan.store_count || next->after_steps > g->steps)
        return false;
    assert_memory_equal(&g->slots[next->slot].tile, &next->tile, sizeof(tile));
    assert_int_equal(g->slots[next->slot].version, g->wanted[next->after_steps - 1][BMX_C] + 1);
    assert_int_equal(g->on_host[next->tile.row][next->tile.col], 0);
    g->on_host[next->tile.row][next->tile.col] = g->slots[next->slot].version;
    return ++g->stores;
}

static void play(game *g, int priority) {
    static bool (*const moves[])(game *) = {try_load, try_step, try_store, try_load, try_step};
    g->loads = g->steps = g->stores = 0;
    memset(g->on_host, 0, sizeof g->on_host);
    while (moves[priority](g) || moves[priority + 1](g) || moves[priority + 2](g))
        continue;
    assert_true(g->loads == g->plan.load_count && g->steps == g->plan.step_count &&
                g->stores == g->plan.store_count);
}

static void start_game(game *g, bmx_routine routine, int number, int slots, double upload_share) {
    problem p;
    draw_problem(&p, routine, BMX_F64, 1, number, 150 + 20 * (number % 7));
    const bmx_args args = host_arguments(&p);
    g->call = describe(&args);
    assert_true(
        make_plan(&g->call, choose_tiling(&g->call, TILE_BYTES), slots, upload_share, &g->plan));
    g->slots = test_calloc((size_t)g->plan.slot_count, sizeof *g->slots);
    g->wanted = test_calloc((size_t)g->plan.step_count, sizeof *g->wanted);
    work_out_versions(g);
}

static void end_game(game *g) {
    test_free(g->slots);
    test_free(g->wanted);
    free_plan(&g->plan);
}

TEST(every_order_that_a_plan_allows_is_safe) {
    static const int slot_counts[] = {MIN_SLOTS, 13, 40, 200, 100000};
    game g;
    for (bmx_routine routine = BMX_GEMV; routine_table[routine].is_standard; routine++)
        for (int number = 0; routine_table[routine].names[1] && number < 50; number++) {
            start_game(&g, routine, number, slot_counts[number % 5], number % 3 * 0.35);
            assert_in_range(g.plan.slot_count, 1, slot_counts[number % 5]);
            for (int slot = 0; slot < g.plan.slot_count; slot++)
                assert_in_range(g.plan.slot_bytes[slot], 1, TILE_BYTES);
            for (int priority = 0; priority < 3; priority++)
                play(&g, priority);
            end_game(&g);
        }
}

TEST(with_room_each_tile_is_sent_once_and_work_starts_early) {
    game g;
    for (bmx_routine routine = BMX_GEMM; routine_table[routine].is_standard; routine++)
        for (int number = 0; routine_table[routine].names[1] && number < 24; number++) {
            int sent[3][MAX_TILES][MAX_TILES] = {{{0}}};
            start_game(&g, routine, number, 100000, number % 3 * 0.35);
            for (const transfer *load = g.plan.loads; load < g.plan.loads + g.plan.load_count;
                 load++) {
                const bmx_operand view = tile_view(&g.call, g.plan.tiling, load->tile);
                assert_int_equal(sent[load->tile.operand][load->tile.row][load->tile.col]++, 0);
                assert_true(reads_operand(&g.call, load->tile.operand) && !is_empty(&view));
            }
            assert_in_range(g.plan.steps[0].after_loads, 1, 3);
            end_game(&g);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_order_that_a_plan_allows_is_safe),
        cmocka_unit_test(with_room_each_tile_is_sent_once_and_work_starts_early),
    };
    cmocka_set_message_output(CM_OUTPUT_TAP);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Gives the tiles of ordered steps their slots, and derives the loads and stores. */
#include "stream/plan.h"

#include <limits.h>
#include <stdlib.h>

enum {
    NEVER = INT_MAX,
    /* A slot is reused at once only under pressure: waiting for its last user stalls a load. */
    SPARE_SLOTS = 12,
    RECENT_STEPS = 3
};

typedef struct {
    int slot, next_use, after_stores;
} tile_state;

typedef struct {
    int tile, after_steps, after_stores, after_loads;
    bool is_unfinished;
} slot_state;

typedef struct {
    const bmx_call *call;
    plan *plan;
    int max_slots;
    int first_tile[3], tiles_across[3];
    tile_state *tiles;
    slot_state *slots;
    int (*next_uses)[3]; /* by step and operand */
} planner;

static int number_of(const planner *p, tile which) {
    return p->first_tile[which.operand] + which.row * p->tiles_across[which.operand] + which.col;
}

static int number_tiles(planner *p) {
    int total = 0;
    for (int operand = BMX_A; operand <= BMX_C; operand++) {
        int rows;
        tile_grid(p->call, p->plan->tiling, operand, &rows, &p->tiles_across[operand]);
        p->first_tile[operand] = total;
        total += rows * p->tiles_across[operand];
    }
    return total;
}

static void find_next_uses(planner *p, int tile_count) {
    for (int number = 0; number < tile_count; number++)
        p->tiles[number] = (tile_state){.slot = NO_SLOT, .next_use = NEVER};
    for (int at = p->plan->step_count - 1; at >= 0; at--) {
        tile tiles[3];
        term_tiles(p->call, p->plan->steps[at].term, tiles);
        for (int role = 0; role < 3; role++) {
            if (tiles[role].operand == NO_TILE)
                continue;
            tile_state *state = &p->tiles[number_of(p, tiles[role])];
            p->next_uses[at][role] = state->next_use;
            state->next_use = at;
        }
    }
}

/* Higher is better: a tile that is never needed again and has rested longest, and else the one
 * that is needed last, as Belady has it, but not one that was just used. */
static int64_t eviction_rank(const planner *p, const slot_state *slot, int now) {
    const int next_use = p->tiles[slot->tile].next_use;
    if (slot->is_unfinished || next_use == now)
        return -1;
    const int64_t has_rested = now - slot->after_steps >= RECENT_STEPS;
    return (has_rested << 40) +
           (next_use == NEVER ? 2 * (int64_t)NEVER - slot->after_steps : next_use);
}

static int free_slot(planner *p, int now) {
    int best = NO_SLOT, dead = 0;
    int64_t best_rank = -1;
    for (int slot = 0; slot < p->plan->slot_count; slot++) {
        const int64_t rank = eviction_rank(p, &p->slots[slot], now);
        dead += p->tiles[p->slots[slot].tile].next_use == NEVER;
        if (rank > best_rank) {
            best_rank = rank;
            best = slot;
        }
    }
    if (dead < SPARE_SLOTS && p->plan->slot_count < p->max_slots)
        return p->plan->slot_count++;
    p->tiles[p->slots[best].tile].slot = NO_SLOT;
    return best;
}

static int place_tile(planner *p, tile which, int now, bool is_read) {
    plan *out = p->plan;
    tile_state *state = &p->tiles[number_of(p, which)];
    if (state->slot != NO_SLOT)
        return state->slot;
    state->slot = free_slot(p, now);
    slot_state *slot = &p->slots[state->slot];
    int64_t elements;
    compacted(tile_view(p->call, out->tiling, which), &elements);
    out->slot_bytes[state->slot] =
        max(out->slot_bytes[state->slot], elements * size_of(p->call->type));
    slot->tile = number_of(p, which);
    if (is_read) {
        /* A tile that was stored must reach the host before it is loaded again. */
        const int after_stores = (int)max(slot->after_stores, state->after_stores);
        out->loads[out->load_count++] =
            (transfer){which, state->slot, slot->after_steps, after_stores};
        slot->after_loads = out->load_count;
    }
    return state->slot;
}

static void place_step(planner *p, int now) {
    plan *out = p->plan;
    step *s = &out->steps[now];
    tile tiles[3];
    term_tiles(p->call, s->term, tiles);
    for (int role = 0; role < 3; role++) {
        const bool is_read = role != BMX_C || reads_operand(p->call, BMX_C);
        s->slots[role] =
            tiles[role].operand == NO_TILE ? NO_SLOT : place_tile(p, tiles[role], now, is_read);
    }
    for (int role = 0; role < 3; role++) {
        if (s->slots[role] == NO_SLOT)
            continue;
        slot_state *slot = &p->slots[s->slots[role]];
        s->after_loads = (int)max(s->after_loads, slot->after_loads);
        slot->after_steps = now + 1;
        p->tiles[slot->tile].next_use = p->next_uses[now][role];
    }
    slot_state *output = &p->slots[s->slots[BMX_C]];
    s->after_stores = output->after_stores;
    output->is_unfinished = !s->term.is_last;
    if (s->term.is_last) {
        out->stores[out->store_count++] = (transfer){tiles[BMX_C], s->slots[BMX_C], now + 1, 0};
        output->after_stores = p->tiles[output->tile].after_stores = out->store_count;
    }
}

void free_plan(plan *p) {
    free(p->loads);
    free(p->stores);
    free(p->steps);
    free(p->slot_bytes);
}

bool make_plan(const bmx_call *call, tiling t, int slots, double upload_share, plan *out) {
    const size_t steps = (size_t)plan_size(call, t);
    planner p = {.call = call, .plan = out};
    *out = (plan){.tiling = t};
    const int tile_count = number_tiles(&p);
    p.max_slots = (int)min(slots, tile_count);
    p.tiles = calloc((size_t)tile_count, sizeof *p.tiles);
    p.slots = calloc((size_t)p.max_slots, sizeof *p.slots);
    p.next_uses = calloc(steps, sizeof *p.next_uses);
    out->steps = calloc(steps, sizeof *out->steps);
    out->loads = calloc(3 * steps, sizeof *out->loads);
    out->stores = calloc(steps, sizeof *out->stores);
    out->slot_bytes = calloc((size_t)p.max_slots, sizeof *out->slot_bytes);
    const bool has_memory = p.tiles && p.slots && p.next_uses && out->steps && out->loads &&
                            out->stores && out->slot_bytes;
    if (has_memory) {
        order_terms(call, slots, upload_share, out);
        find_next_uses(&p, tile_count);
        for (int now = 0; now < out->step_count; now++)
            place_step(&p, now);
    } else {
        free_plan(out);
    }
    free(p.tiles);
    free(p.slots);
    free(p.next_uses);
    return has_memory;
}

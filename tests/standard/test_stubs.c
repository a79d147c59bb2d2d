/* The assembly stubs against the C condition that they stand for, on random calls. Only the stubs
 * are linked: the library, the fallbacks and the gate's state are stand-ins. */
#include "stub_cases.h"

#include "support.h"

#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <ucontext.h>
#include <unwind.h>

static int skip_all(void) {
    puts("1..0 # SKIP the stubs are for x86-64, without ThreadSanitizer");
    return 0;
}

#ifdef __x86_64__

enum { CALLS = 2000, STEPPED_CALLS = 2, TRAP_FLAG = 0x100 };

shortcut inlined_cuts[SPELLINGS][BMX_VARIANTS];
gate_slot gate_slots[GATE_SLOTS];
atomic_intptr_t gate_is_closed;
gate_slot *_Atomic gate_first_slot;
_Atomic uintptr_t gate_first_owner;
static binding thunk_binding;

/* Drawing a call. Most arguments are valid, so that a single odd one often decides. */

static uint64_t random_bits(void) {
    static uint64_t state = 88172645463325252;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static int below(size_t limit) {
    return (int)(((random_bits() >> 32) * limit) >> 32);
}

#define ONE_OF(values) (values)[below(sizeof(values) / sizeof *(values))]

static bool rarely(void) {
    return below(16) == 0;
}

/* The ABI leaves the rest of a register undefined, and the rest of a word is someone else's. */
static uint64_t with_garbage(uint64_t value, int bits) {
    return (value & ((UINT64_C(1) << bits) - 1)) | random_bits() << bits;
}

static uint64_t draw_flag(parameter_kind kind, bool is_fortran) {
    static const struct {
        int first, count;
        const char *letters;
    } flags[] = {[LAYOUT] = {CblasRowMajor, 2, ""},
                 [SIDE] = {CblasLeft, 2, "LRlr"},
                 [UPLO] = {CblasUpper, 2, "ULul"},
                 [TRANS] = {CblasNoTrans, 3, "NTCntc"},
                 [DIAG] = {CblasNonUnit, 2, "NUnu"}};
    if (is_fortran) {
        const char *letters = rarely() ? "CLNRTUclnrtu" : flags[kind].letters;
        const int letter = (unsigned char)letters[below(strlen(letters))];
        return with_garbage((uint64_t)(rarely() ? letter ^ 1 << below(8) : letter), 8);
    }
    const int flag =
        flags[kind].first + (rarely() ? below(6) - 1 : below((size_t)flags[kind].count));
    return with_garbage((uint64_t)flag ^ (rarely() ? UINT64_C(1) << below(32) : 0), 32);
}

static uint64_t draw_integer(parameter_kind kind, bool is_wide) {
    /* Each limit, and its neighbours. The last two are small in their low 32 bits. */
    static const int64_t limits[] = {0, 128, 8192, INT32_MAX, INT32_MIN, INT64_MIN, (1L << 32) + 4};
    const int usual = 1 + below(4) + (kind == LD ? below(4) : 0);
    const uint64_t value =
        rarely() ? (uint64_t)ONE_OF(limits) + (uint64_t)below(3) - 1 : (uint64_t)usual;
    return is_wide ? value : with_garbage(value, 32);
}

/* Two parts, as they lie in memory. No signalling NaN, which raises a flag in C too. */
static void draw_factor(parameter_kind kind, uint64_t cell[2]) {
    const double tiny = kind == FLOAT ? FLT_TRUE_MIN : DBL_TRUE_MIN;
    const double odd[] = {0, 0, 0, -0.0, -1, NAN, INFINITY, -INFINITY, tiny};
    const double doubles[] = {below(3) ? 1.5 : ONE_OF(odd), below(3) ? 1.5 : ONE_OF(odd)};
    const float floats[] = {(float)doubles[0], (float)doubles[1]};
    if (kind == FLOAT)
        memcpy(cell, floats, sizeof floats);
    else
        memcpy(cell, doubles, sizeof doubles);
}

typedef struct {
    const stub_case *of;
    arguments given;
    uint64_t cells[WORDS][2]; /* by parameter: its value, or what it points to */
    uint64_t ignored[WORDS];  /* by word: the bits that the library does not read */
    int words, strings;
    shortcut *cut;
    int inside; /* the gate's counter before the call */
} trial;

static void draw_arguments(trial *t) {
    const stub_case *c = t->of;
    int reals = 0;
    for (int at = 0; c->parameters[at].name; at++) {
        const parameter *p = &c->parameters[at];
        uint64_t *cell = t->cells[at];
        const bool is_factor = p->kind == FLOAT || p->kind == DOUBLE;
        const bool is_integer = p->kind == SIZE || p->kind == LD;
        if (is_factor) {
            draw_factor(p->kind, cell);
        } else if (is_integer) {
            *cell = draw_integer(p->kind, c->has_wide_integers);
        } else if (p->kind == ARRAY) {
            *cell = random_bits(); /* no address, since a stub must not read an array */
        } else {
            *cell = draw_flag(p->kind, c->is_fortran);
            t->strings += c->is_fortran;
        }
        if (is_factor && !p->by_address) {
            memcpy(&t->given.reals[reals++], cell, sizeof(double));
            continue;
        }
        if (is_integer && !p->by_address && !c->has_wide_integers)
            t->ignored[t->words] = ~(uint64_t)UINT32_MAX;
        t->given.words[t->words++] = p->by_address && p->kind != ARRAY ? (uintptr_t)cell : *cell;
    }
    t->given.reals[2] = c->is_thunk ? handle_of(&thunk_binding) : 0;
}

static void draw_gate(trial *t) {
    gate_slot *own = own_slot(), *another = &gate_slots[own == gate_slots];
    const uintptr_t another_thread = own_thread() + 1;
    own->owner = rarely() ? another_thread : own_thread();
    own->owner_inside = t->inside = below(2);
    const bool is_first = below(2);
    gate_first_slot = is_first ? own : another;
    gate_first_owner = is_first ? own->owner : another_thread;
    gate_is_closed = rarely() ? -1 : 0;
}

STAND_IN(library)

static void draw_trial(trial *t, const stub_case *c) {
    static const uint64_t odd_sides[] = {0, 2, 3, 8192};
    *t = (trial){.of = c};
    t->cut = &(c->is_thunk ? thunk_binding.cuts : inlined_cuts[c->spelling])[c->variant];
    t->cut->largest_side = below(8) ? 128 : ONE_OF(odd_sides);
    t->cut->function = library;
    t->cut->is_fortran = c->is_fortran && !rarely();
    draw_arguments(t);
    draw_gate(t);
}

/* Making it. */

/* So large a struct is passed on the stack, as its words would be. */
typedef struct {
    uint64_t words[STACK_WORDS];
} stack_words;

typedef void any_routine(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, stack_words,
                         double, double, double);

HIDDEN __attribute__((used)) bmx_function reached;
static struct {
    uint64_t registers[REGISTER_WORDS];
    stack_words stack;
    double reals[REALS];
    uintptr_t frame;
    int inside;
} seen;
static const gate_slot *watched_slot;

/* It reads more of the stack than a stub pushes. */
HIDDEN __attribute__((used, no_sanitize("address", "undefined"))) void
record_call(uint64_t rdi, uint64_t rsi, uint64_t rdx, uint64_t rcx, uint64_t r8, uint64_t r9,
            stack_words stack, double xmm0, double xmm1, double xmm2) {
    seen.registers[0] = rdi;
    seen.registers[1] = rsi;
    seen.registers[2] = rdx;
    seen.registers[3] = rcx;
    seen.registers[4] = r8;
    seen.registers[5] = r9;
    seen.stack = stack;
    seen.reals[0] = xmm0;
    seen.reals[1] = xmm1;
    seen.reals[2] = xmm2;
    seen.frame = (uintptr_t)__builtin_frame_address(0);
    seen.inside = watched_slot->owner_inside;
}

static volatile sig_atomic_t is_stepping, steps, lost_steps;
static void *volatile return_address;

__attribute__((noinline)) static void call_stub(const trial *t, bool by_steps) {
    const uint64_t *w = t->given.words;
    const double *r = t->given.reals;
    stack_words stack;
    memcpy(&stack, w + REGISTER_WORDS, sizeof stack);
    watched_slot = own_slot();
    reached = NULL;
    return_address = __builtin_return_address(0);
    is_stepping = by_steps;
    if (by_steps)
        __asm__ volatile("int3");
    ((any_routine *)t->of->stub)(w[0], w[1], w[2], w[3], w[4], w[5], stack, r[0], r[1], r[2]);
    is_stepping = false;
}

static _Unwind_Reason_Code find_caller(struct _Unwind_Context *frame, void *found) {
    *(bool *)found = _Unwind_GetIP(frame) == (uintptr_t)return_address;
    return *(bool *)found ? _URC_NORMAL_STOP : _URC_NO_REASON;
}

/* A profiler's signal, or a cancellation, may unwind from any instruction. */
static void on_step(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)info;
    greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
    *flags = is_stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
    bool found = false;
    _Unwind_Backtrace(find_caller, &found);
    steps++;
    lost_steps += !found;
}

/* Judging it. */

static bool should_take(const trial *t) {
    const stub_case *c = t->of;
    const bool can_enter = is_owner(own_slot()) && !gate_is_closed;
    /* Only C converts Fortran's arguments for a CBLAS function. */
    const bool needs_c = t->cut->is_fortran != c->is_fortran;
    return c->quick_condition(t->cut, &t->given) && !needs_c && (can_enter || !c->enters_gate);
}

static uint64_t seen_word(int at) {
    return at < REGISTER_WORDS ? seen.registers[at] : seen.stack.words[at - REGISTER_WORDS];
}

static uint64_t bits_of(double real) {
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

/* NULL if there is none. */
static const char *fault_in(const trial *t, bool is_taken) {
    if (fetestexcept(FE_ALL_EXCEPT))
        return "raised a floating-point flag";
    if (reached != (is_taken ? library : t->of->fallback))
        return is_taken ? "did not call the library" : "did not go to its fallback";
    if (seen.frame % 16)
        return "misaligned the stack";
    if (seen.inside != t->inside + (is_taken && t->of->enters_gate))
        return "had the gate's counter wrong during the call";
    if (own_slot()->owner_inside != t->inside)
        return "did not restore the gate's counter";
    for (int at = 0; at < t->words; at++)
        if ((seen_word(at) ^ t->given.words[at]) & ~(is_taken ? t->ignored[at] : 0))
            return "changed an integer or an address";
    for (int at = 0; at < REALS; at++)
        if (bits_of(seen.reals[at]) != bits_of(t->given.reals[at]))
            return "changed a floating-point register";
    for (int at = 0; is_taken && at < t->strings; at++)
        if (seen_word(t->words + at) != 1)
            return "did not pass a string's length";
    return lost_steps ? "could not be unwound at every step" : NULL;
}

static void print_trial(const trial *t) {
    for (int at = 0; t->of->parameters[at].name; at++) {
        const parameter *p = &t->of->parameters[at];
        if (p->kind == DOUBLE)
            printf("# %s: %016" PRIx64 " %016" PRIx64 "\n", p->name, t->cells[at][0],
                   t->cells[at][1]);
        else if (p->kind != ARRAY)
            printf("# %s: %016" PRIx64 "\n", p->name, t->cells[at][0]);
    }
    printf("# largest_side %" PRIu64 ", is_fortran %d, owns its slot %d, gate closed %d\n",
           t->cut->largest_side, t->cut->is_fortran, is_owner(own_slot()), gate_is_closed != 0);
}

static void run_trial(const trial *t, bool is_taken, bool by_steps) {
    steps = lost_steps = 0;
    feclearexcept(FE_ALL_EXCEPT);
    call_stub(t, by_steps);
    const char *fault = fault_in(t, is_taken);
    if (fault) {
        print_trial(t);
        printf("# %s %s\n", t->of->name, fault);
        fail();
    }
}

/* So that a stub that reads the wrong short cut finds it closed. */
static void close_cut(const trial *t) {
    t->cut->largest_side = 0;
}

static void try_stubs(bool of_thunks) {
    for (const stub_case *c = stub_cases; c < stub_cases + stub_case_count; c++) {
        if (c->is_thunk != of_thunks)
            continue;
        trial t;
        int taken = 0;
        for (int call = 0; call < CALLS; call++) {
            draw_trial(&t, c);
            const bool is_taken = should_take(&t);
            run_trial(&t, is_taken, false);
            taken += is_taken;
        }
        close_cut(&t);
        /* Both paths must have had their share. */
        assert_in_range(taken, CALLS / 20, CALLS - CALLS / 20);
    }
}

TEST(exported_stubs_agree_with_c) {
    try_stubs(false);
}

TEST(thunk_stubs_agree_with_c) {
    try_stubs(true);
}

/* A step costs a signal, so each stub gets only a few calls: taken and refused in turn. */
TEST(stubs_unwind_at_every_step) {
    const struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
    assert_int_equal(sigaction(SIGTRAP, &action, NULL), 0);
    for (const stub_case *c = stub_cases; c < stub_cases + stub_case_count; c++)
        for (int call = 0; call < STEPPED_CALLS; call++) {
            const bool is_taken = call % 2;
            trial t;
            do
                draw_trial(&t, c);
            while (should_take(&t) != is_taken);
            run_trial(&t, is_taken, true);
            close_cut(&t);
            assert_true(steps > 10);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(exported_stubs_agree_with_c),
                                       cmocka_unit_test(thunk_stubs_agree_with_c),
                                       cmocka_unit_test(stubs_unwind_at_every_step)};
    cmocka_set_message_output(CM_OUTPUT_TAP);
    return stub_case_count ? cmocka_run_group_tests(tests, NULL, NULL) : skip_all();
}

#else

int main(void) {
    return skip_all();
}

#endif

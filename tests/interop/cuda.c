#include "interop/own.h"
#include "support.h"

#include <cuda_runtime_api.h>
#include <semaphore.h>

const char own_backend[] = "cuda";

static sem_t gate;

void *own_new_queue(void *like) {
    cudaStream_t stream;
    (void)like;
    assert_int_equal(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), 0);
    return stream;
}

void own_free_queue(void *queue) {
    assert_int_equal(cudaStreamDestroy(queue), 0);
}

void *own_allocate(void *queue, size_t doubles) {
    void *memory;
    (void)queue;
    assert_int_equal(cudaMalloc(&memory, doubles * sizeof(double)), 0);
    return memory;
}

void own_free(void *memory) {
    assert_int_equal(cudaFree(memory), 0);
}

/* A byte of every element at a time. */
void own_fill(void *queue, void *memory, size_t first, size_t doubles, double value) {
    for (size_t byte = 0; byte < sizeof value; byte++)
        assert_int_equal(cudaMemset2DAsync((char *)memory + first * sizeof value + byte,
                                           sizeof value, ((unsigned char *)&value)[byte], 1,
                                           doubles, queue),
                         0);
}

void own_read(void *queue, void *memory, size_t first, size_t doubles, double *to) {
    assert_int_equal(cudaMemcpyAsync(to, (double *)memory + first, doubles * sizeof *to,
                                     cudaMemcpyDeviceToHost, queue),
                     0);
    assert_int_equal(cudaStreamSynchronize(queue), 0);
}

static void wait_at_gate(void *unused) {
    (void)unused;
    sem_wait(&gate);
}

void own_hold(void *queue) {
    cudaStream_t other = own_new_queue(queue);
    cudaEvent_t event;
    sem_init(&gate, 0, 0);
    assert_int_equal(cudaEventCreate(&event), 0);
    assert_int_equal(cudaLaunchHostFunc(other, wait_at_gate, NULL), 0);
    assert_int_equal(cudaEventRecord(event, other), 0);
    assert_int_equal(cudaStreamWaitEvent(queue, event, 0), 0);
}

void own_release(void) {
    sem_post(&gate);
}

void *own_stranger(void *queue, const char **words) {
    static double on_host[64];
    (void)queue;
    *words = "is not device memory";
    return on_host;
}

void *own_unfit_queue(void *like, const char **words) {
    (void)like;
    *words = "cudaStreamPerThread";
    return cudaStreamPerThread;
}

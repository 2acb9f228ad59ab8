// Computes one ggml operator as two answers of a server had it computed, and shows both results.
// It needs ggml alone: no model and no server. Use the build of ggml that the server used.
//
//     cc show_operator.c -I GGML/include -L GGML/lib -Wl,-rpath,GGML/lib -lggml -lggml-base -lm -o show_operator
//     ./show_operator a.bin b.bin
//
// Each file holds the operator's inputs for a whole step, and the server's result for one token of that step.
// The exit status is 1 if the two results differ, 0 if they are the same, and 2 on an error.
#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void need(bool holds, const char* otherwise) {
    if (!holds) {
        fprintf(stderr, "show_operator: %s\n", otherwise);
        exit(2);
    }
}

// The CPU rearranges some weights as they are put into one of these buffers, and then uses other kernels for them.
static void put_into_buffer_named(const char* name, struct ggml_tensor* tensor) {
    ggml_backend_dev_t cpu = ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU);
    ggml_backend_dev_get_extra_bufts_t list = (ggml_backend_dev_get_extra_bufts_t)ggml_backend_reg_get_proc_address(
        ggml_backend_dev_backend_reg(cpu), "ggml_backend_dev_get_extra_bufts");
    ggml_backend_buffer_type_t* type = list ? list(cpu) : NULL;
    while (type && *type && strcmp(ggml_backend_buft_name(*type), name) != 0)
        type++;
    need(type && *type, "this ggml does not rearrange weights as the server's did");
    ggml_backend_buffer_t buffer = ggml_backend_buft_alloc_buffer(*type, ggml_backend_buft_get_alloc_size(*type, tensor));
    need(buffer && ggml_backend_tensor_alloc(buffer, tensor, ggml_backend_buffer_get_base(buffer)) == GGML_STATUS_SUCCESS,
         "there is not enough memory");
}

// Reads a type, the size and stride of each dimension, and then the tensor's bytes, which it leaves in *bytes. The
// name of a special buffer may follow the type, after an @.
static struct ggml_tensor* read_tensor(FILE* file, struct ggml_context* context, void** bytes) {
    char type_name[64];
    int64_t ne[4];
    size_t nb[4], size = 0;
    int type = 0, fields = fscanf(file, "%63s", type_name);
    for (int i = 0; i < 4; i++)
        fields += fscanf(file, "%" SCNd64 " %zu", &ne[i], &nb[i]);
    need(fields + fscanf(file, "%zu", &size) == 10 && fgetc(file) == '\n', "a file is damaged");
    char* buffer_name = strchr(type_name, '@');
    if (buffer_name)
        *buffer_name++ = '\0';
    while (type < GGML_TYPE_COUNT && (!ggml_type_name(type) || strcmp(ggml_type_name(type), type_name) != 0))
        type++;
    need(type < GGML_TYPE_COUNT, "this ggml lacks the type of a tensor");
    struct ggml_tensor* tensor = ggml_new_tensor(context, type, 4, ne);
    memcpy(tensor->nb, nb, sizeof nb);
    *bytes = size > 0 ? malloc(size) : NULL;
    need(size == 0 || (size == ggml_nbytes(tensor) && fread(*bytes, size, 1, file) == 1), "a file is damaged");
    if (buffer_name)
        put_into_buffer_named(buffer_name, tensor);
    return tensor;
}

// Gives the operator's values for the token, and their number.
static float* compute(const char* path, size_t* count) {
    char op[64], backend_name[64];
    int32_t parameters[16];
    FILE* file = fopen(path, "rb");
    need(file && fscanf(file, "neartie-operator 1 %63s %63s", op, backend_name) == 2, "cannot read an operator's file");
    for (int i = 0; i < 16; i++)
        need(fscanf(file, "%" SCNd32, &parameters[i]) == 1, "a file is damaged");
    struct ggml_context* context = ggml_init((struct ggml_init_params){.mem_size = 1 << 22, .no_alloc = true});
    void *inputs[GGML_MAX_SRC] = {0}, *no_bytes = NULL;
    struct ggml_tensor* result = read_tensor(file, context, &no_bytes);
    memcpy(result->op_params, parameters, sizeof parameters);
    while (result->op < GGML_OP_COUNT && strcmp(ggml_op_name(result->op), op) != 0)
        result->op++;
    need(result->op < GGML_OP_COUNT, "this ggml lacks the operator");
    for (int slot; fscanf(file, "%d", &slot) == 1 && slot >= 0 && slot < GGML_MAX_SRC;)
        result->src[slot] = read_tensor(file, context, &inputs[slot]);
    need(fscanf(file, "%zu", count) == 1 && *count > 0 && *count <= (size_t)ggml_nelements(result),
         "a file is damaged");
    size_t* elements = calloc(*count, sizeof *elements);
    float *recorded = calloc(*count, sizeof(float)), *values = calloc(*count, sizeof(float));
    double* exact = calloc(*count, sizeof *exact);
    for (size_t i = 0; i < *count; i++)
        need(fscanf(file, "%zu %f %lf", &elements[i], &recorded[i], &exact[i]) == 3, "a file is damaged");

    ggml_backend_t backend = ggml_backend_init_by_name(backend_name, NULL);
    need(backend && ggml_backend_alloc_ctx_tensors(context, backend), "this ggml cannot start the server's backend");
    for (int slot = 0; slot < GGML_MAX_SRC; slot++)
        if (inputs[slot])
            ggml_backend_tensor_set(result->src[slot], inputs[slot], 0, ggml_nbytes(result->src[slot]));
    struct ggml_cgraph* graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, result);

    // Some kernels split their sums among threads, so this looks for a number that gives the server's bits.
    ggml_backend_set_n_threads_t set_threads = (ggml_backend_set_n_threads_t)ggml_backend_reg_get_proc_address(
        ggml_backend_dev_backend_reg(ggml_backend_get_device(backend)), "ggml_backend_set_n_threads");
    bool as_recorded = false;
    for (int threads = 1; !as_recorded && threads <= (set_threads ? 64 : 1); threads++) {
        if (set_threads)
            set_threads(backend, threads);
        need(ggml_backend_graph_compute(backend, graph) == GGML_STATUS_SUCCESS, "ggml could not compute the operator");
        for (size_t i = 0; i < *count; i++)
            ggml_backend_tensor_get(result, &values[i], elements[i] * sizeof(float), sizeof(float));
        as_recorded = memcmp(values, recorded, *count * sizeof(float)) == 0;
    }
    double error = 0;
    for (size_t i = 0; i < *count; i++)
        error = fmax(error, fabs(values[i] - exact[i]));
    printf("%s: %s on %s, for %" PRId64 " row(s) at once, gives %s the server got.\n", path, op, backend_name,
           ggml_nelements(result) / (int64_t)*count, as_recorded ? "the bits that" : "OTHER BITS than");
    if (!isnan(exact[0]))
        printf("    Its largest error against float64 is %.2g.\n", error);
    return values;
}

int main(int argc, char** argv) {
    need(argc == 3, "give the two files, as in: show_operator a.bin b.bin");
    ggml_backend_load_all();
    size_t count = 0, count_of_b = 0, differing = 0;
    const float *a = compute(argv[1], &count), *b = compute(argv[2], &count_of_b);
    need(count == count_of_b, "the two files are not of one operator");
    for (size_t i = 0; i < count; i++)
        if (memcmp(&a[i], &b[i], sizeof(float)) != 0 && differing++ < 5)
            printf("value %zu: %.9g against %.9g\n", i, a[i], b[i]);
    printf("%zu of the token's %zu values differ.\n", differing, count);
    return differing > 0;
}

// The functions of ggml that this library takes the place of when it is preloaded. Unlike the tracer, it does not leave
// a server alone that it cannot serve: it ends it, so that no answer is given without the promise.

#include "conditions.h"
#include "invariant/operators/attention.h"
#include "invariant/operators/matrix_product.h"
#include "preload/next_definition.h"
#include "type_table.h"

#include <cstdlib>
#include <mutex>
#include <utility>

namespace neartie::preload::invariant {
namespace {

/// All that lives as long as the server. Callers hold `mutex`, but for the threads of the graph that is running.
struct Invariance {
    /// It is never destroyed, because the server's threads may compute while it exits. Throws Refusal.
    static Invariance& instance() {
        static auto* const only = new Invariance;
        return *only;
    }

    void check(Graph& graph) {
        if (graph.nodeCount > 0 && !std::exchange(isChecked, true)) {
            ggml.checkLayout(graph);
            checkVersion(ggml);
        }
        for (const Tensor* node : std::span(graph.nodes, graph.nodeCount)) {
            types.learn(*node, workshop.types);
            for (const Tensor* source : node->src)
                if (source != nullptr)
                    types.learn(*source, workshop.types);
            operators.check(*node);
        }
    }

    const Ggml ggml;
    Workshop workshop{*kernelsOfThisCpu().at(0)};
    TypeTable types{ggml};
    OperatorCheck operators{ggml, workshop};
    MatrixProduct product{workshop};
    Attention attention{workshop};
    std::mutex mutex;
    bool isChecked = false, hasScheduler = false, hasComputed = false, hasWarned = false;
    std::atomic<bool> sawNode = false;
};

/// The beginning of ggml_compute_params.
struct ThreadOfGraph {
    int index, count;
    std::size_t workSize;
    void* work;
    void* pool;
};

void requireThatNodesCameHere(Invariance& invariance) {
    if (!invariance.sawNode)
        throw Refusal(
            "its ggml calls its kernels directly, so that no library can take their place. Build it without link-time optimisation and -Bsymbolic");
}

/// Neartie sets the variable for the program that it starts. That program's own children may be anything.
[[gnu::constructor]] void checkFirstProgram() {
    if (std::getenv("NEARTIE_INVARIANT_CHECK") == nullptr)
        return;
    unsetenv("NEARTIE_INVARIANT_CHECK");
    orRefuse(checkProgram);
}

} // namespace

extern "C" void* ggml_backend_sched_new(void** backends, void* bufferTypes, int count, std::size_t size, bool parallel,
                                        bool offloadsOperators) {
    static const auto real = nextOf(ggml_backend_sched_new, __func__);
    orRefuse([&] {
        Invariance& invariance = Invariance::instance();
        const std::scoped_lock lock(invariance.mutex);
        invariance.hasScheduler = true;
        for (void* backend : std::span(backends, count))
            checkBackend(invariance.ggml.call<const char*>("ggml_backend_name", backend));
    });
    return real(backends, bufferTypes, count, size, parallel, offloadsOperators);
}

/// A server reserves memory for its largest graphs before it serves a request.
extern "C" bool ggml_backend_sched_reserve(void* scheduler, Graph* graph) {
    static const auto real = nextOf(ggml_backend_sched_reserve, __func__);
    orRefuse([&] {
        const std::scoped_lock lock(Invariance::instance().mutex);
        Invariance::instance().check(*graph);
    });
    return real(scheduler, graph);
}

extern "C" int ggml_backend_sched_graph_compute_async(void* scheduler, Graph* graph) {
    static const auto real = nextOf(ggml_backend_sched_graph_compute_async, __func__);
    const int status = real(scheduler, graph);
    if (status == 0 && graph->nodeCount > 0)
        orRefuse([] { requireThatNodesCameHere(Invariance::instance()); });
    return status;
}

/// BLAS would take the products of larger steps.
extern "C" bool ggml_backend_dev_supports_op(void* device, const Tensor* node) {
    static const auto real = nextOf(ggml_backend_dev_supports_op, __func__);
    static const auto nameOfDevice = reinterpret_cast<const char* (*)(void*)>(nextDefinition("ggml_backend_dev_name"));
    return std::string_view(nameOfDevice(device)) != "BLAS" && real(device, node);
}

extern "C" int ggml_graph_compute(Graph* graph, void* plan) {
    static const auto real = nextOf(ggml_graph_compute, __func__);
    int status = 0;
    orRefuse([&] {
        Invariance& invariance = Invariance::instance();
        const std::scoped_lock lock(invariance.mutex);
        invariance.check(*graph);
        const bool isFirst = !std::exchange(invariance.hasComputed, true);
        if (isFirst && !invariance.hasScheduler)
            checkNoDeviceIsLoaded();
        bool hasProducts = false;
        for (const Tensor* node : std::span(graph->nodes, graph->nodeCount)) {
            if (invariance.operators.treatmentOf(*node) == Treatment::Product) {
                invariance.product.reserveFor(*node);
                hasProducts = true;
            }
        }
        status = real(graph, plan);
        if (status == 0 && hasProducts)
            requireThatNodesCameHere(invariance);
        if (isFirst)
            say(std::string("the invariant kernels for ") + invariance.workshop.kernels.name + " are in use.");
        if (invariance.attention.order().metUnknownCells() && !std::exchange(invariance.hasWarned, true))
            say("warning: a request has read cells whose positions had to be guessed, as after a slot was restored from a file. "
                "Such a request is outside the promise.");
    });
    return status;
}

/// ggml offers each node to this function first, on each of its threads. True means that it has been computed.
extern "C" bool ggml_cpu_extra_compute_forward(const ThreadOfGraph* thread, Tensor* node) {
    static const auto barrier = reinterpret_cast<void (*)(void*)>(nextDefinition("ggml_barrier"));
    Invariance& invariance = Invariance::instance();
    const Worker worker{static_cast<std::size_t>(thread->index), static_cast<std::size_t>(thread->count), barrier,
                        thread->pool};
    if (!invariance.sawNode)
        invariance.sawNode = true;
    const Treatment treatment = invariance.operators.treatmentOf(*node);
    orRefuse([&] {
        if (treatment == Treatment::Product)
            invariance.product.compute(*node, worker);
        else if (treatment == Treatment::Attention)
            invariance.attention.compute(*node, worker);
        else if (treatment == Treatment::Write && worker.leads())
            invariance.attention.order().noteWrite(*node);
    });
    return treatment == Treatment::Product || treatment == Treatment::Attention;
}

} // namespace neartie::preload::invariant

/// With none of these special buffers, ggml leaves the weights as the model's file has them.
std::vector<void*>& ggml_backend_cpu_get_extra_buffer_types() { // NOLINT(misc-use-internal-linkage): ggml calls it.
    static auto* const none = new std::vector<void*>;
    return *none;
}

// The functions that this library takes the place of when it is preloaded. Each goes on to the real one whatever
// happens.

#include "preload/next_definition.h"
#include "tracing.h"

#include <cstddef>

namespace neartie::preload::tracer {
namespace {

constexpr int Success = 0;

/// Set while a hook is at work on this thread. ggml calls some of these functions itself, and so does the tracer.
thread_local bool inHook = false;
/// Set on the thread that runs the server's steps.
thread_local bool runsSteps = false;

/// The tracing of this process, held for as long as this lives. It is false where a hook is to do nothing.
class Entry {
public:
    Entry() : m_tracing(inHook ? nullptr : Tracing::instance()) {
        if (m_tracing != nullptr) {
            m_tracing->mutex.lock();
            inHook = true;
        }
    }
    ~Entry() {
        if (m_tracing != nullptr) {
            inHook = false;
            m_tracing->mutex.unlock();
        }
    }
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;

    explicit operator bool() const { return m_tracing != nullptr; }
    Tracing* operator->() const { return m_tracing; }

    /// The check of the layout looks at a node, and ggml aborts if there is none.
    bool canRead(Graph& graph) const {
        return m_tracing != nullptr && graph.nodeCount > 0 && m_tracing->attempt([&] { m_tracing->ggmlOf(graph); });
    }

private:
    Tracing* m_tracing;
};

bool onNode(Tensor* node, bool asking, void* /*context*/) {
    if (asking)
        return Tracing::instance()->beforeNode(*node);
    Tracing::instance()->afterNode(*node);
    return true;
}

void noteGraph(SchedulerNotes& notes, const Graph& graph) {
    notes.graph = &graph;
    notes.nodesAsBuilt.assign(graph.nodes, graph.nodes + graph.nodeCount);
    notes.sourceOfCopy.clear();
}

/// The beginning of ggml_cplan.
struct ComputePlan {
    std::size_t workSize;
    void* work;
    int threads;
};

/// A backend like the one that is computing with this plan, for a server whose own cannot be reached.
void* cpuBackendFor(const ComputePlan& plan) {
    const auto create = reinterpret_cast<void* (*)()>(nextDefinition("ggml_backend_cpu_init"));
    const auto setThreads = reinterpret_cast<void (*)(void*, int)>(nextDefinition("ggml_backend_cpu_set_n_threads"));
    if (create == nullptr || setThreads == nullptr)
        throw Refusal("this build of ggml does not export its CPU backend");
    void* backend = create();
    setThreads(backend, plan.threads);
    return backend;
}

} // namespace

extern "C" void* ggml_backend_sched_new(void** backends, void* bufferTypes, int count, std::size_t size, bool parallel,
                                        bool offloadsOperators) {
    static const auto real = nextOf(ggml_backend_sched_new, __func__);
    void* scheduler = real(backends, bufferTypes, count, size, parallel, offloadsOperators);
    if (const Entry tracing; tracing)
        tracing->schedulers[scheduler] = {std::vector<void*>(backends, backends + count), offloadsOperators};
    return scheduler;
}

extern "C" bool ggml_backend_sched_alloc_graph(void* scheduler, Graph* graph) {
    static const auto real = nextOf(ggml_backend_sched_alloc_graph, __func__);
    const Entry tracing;
    if (!tracing.canRead(*graph))
        return real(scheduler, graph);
    SchedulerNotes& notes = tracing->schedulers[scheduler];
    noteGraph(notes, *graph);
    std::vector<decltype(Tensor::src)> before;
    before.reserve(notes.nodesAsBuilt.size());
    for (const Tensor* node : notes.nodesAsBuilt)
        before.push_back(node->src);
    const bool allocated = real(scheduler, graph);
    for (std::size_t place = 0; place < before.size(); ++place)
        for (std::size_t slot = 0; slot < before[place].size(); ++slot)
            if (const Tensor* now = notes.nodesAsBuilt[place]->src[slot]; now != before[place][slot])
                notes.sourceOfCopy[now] = before[place][slot];
    return allocated;
}

/// llama-server comes through here, with the whole graph, on any device.
extern "C" int ggml_backend_sched_graph_compute_async(void* scheduler, Graph* graph) {
    static const auto real = nextOf(ggml_backend_sched_graph_compute_async, __func__);
    const Entry tracing;
    // A graph that was not allocated beforehand has no inputs yet, so it is no step of a model.
    if (!tracing.canRead(*graph) || tracing->schedulers[scheduler].graph != graph)
        return real(scheduler, graph);

    runsSteps = true;
    const Ggml& ggml = tracing->ggml();
    const auto backendOf = [&](Tensor& node) {
        static const auto assigned = ggml.require<void*(void*, Tensor*)>("ggml_backend_sched_get_tensor_backend");
        return assigned(scheduler, &node);
    };
    const auto setCallback = [&](EvalCallback callback) {
        ggml.call<void>("ggml_backend_sched_set_eval_callback", scheduler, callback, static_cast<void*>(nullptr));
    };
    if (!tracing->beginStep(tracing->schedulers[scheduler], backendOf) ||
        !tracing->attempt([&] { setCallback(tracing->pausesGraphs() ? onNode : nullptr); }))
        return real(scheduler, graph);
    const int status = real(scheduler, graph);
    setCallback(nullptr);
    if (status == Success && tracing->attempt([&] { ggml.call<void>("ggml_backend_sched_synchronize", scheduler); }))
        tracing->endStep();
    return status;
}

/// Ollama before 0.30 has the scheduler inside its program, where it cannot be reached. But it loads the CPU's backend
/// as a library, and that calls this.
extern "C" int ggml_graph_compute(Graph* graph, ComputePlan* plan) {
    static const auto real = nextOf(ggml_graph_compute, __func__);
    const Entry tracing;
    if (!tracing.canRead(*graph))
        return real(graph, plan);

    SchedulerNotes& notes = tracing->schedulers[nullptr];
    noteGraph(notes, *graph);
    Graph (*partOf)(Graph*, int, int) = nullptr;
    const bool ready = tracing->attempt([&] {
        partOf = tracing->ggml().require<Graph(Graph*, int, int)>("ggml_graph_view");
        if (notes.backends.empty())
            notes.backends = {cpuBackendFor(*plan)};
    });
    if (!ready || !tracing->beginStep(notes, [&](Tensor&) { return notes.backends.front(); }))
        return real(graph, plan);
    for (int first = 0, last = 0; last < graph->nodeCount; ++last) {
        if (!tracing->beforeNode(*graph->nodes[last]) && last + 1 < graph->nodeCount)
            continue;
        Graph part = partOf(graph, first, last + 1);
        if (const int status = real(&part, plan); status != Success)
            return status;
        tracing->afterNode(*graph->nodes[last]);
        first = last + 1;
    }
    tracing->endStep();
    return Success;
}

/// gguf_init_params.
struct FileOptions {
    bool withoutData;
    void* context;
};

extern "C" void* gguf_init_from_file(const char* path, FileOptions options) {
    static const auto real = nextOf(gguf_init_from_file, __func__);
    noteModelFile(path);
    return real(path, options);
}

/// llama-server calls this soon after it makes a context, and first for that of its own model.
extern "C" void* llama_get_memory(const void* context) {
    static const auto real = nextOf(llama_get_memory, __func__);
    static const auto microBatchOf = reinterpret_cast<std::uint32_t (*)(const void*)>(nextDefinition("llama_n_ubatch"));
    if (const Entry tracing; tracing && !tracing->microBatch && context != nullptr && microBatchOf != nullptr)
        tracing->microBatch = microBatchOf(context);
    return real(context);
}

/// llama-server calls this as it takes a request from its queue. That is the one place where an idle server can be
/// held, so that several requests share its very first step.
extern "C" void* llama_sampler_chain_init(std::uintptr_t options) {
    static const auto real = nextOf(llama_sampler_chain_init, __func__);
    if (runsSteps)
        if (const Entry tracing; tracing)
            tracing->beforeAdmission();
    return real(options);
}

} // namespace neartie::preload::tracer

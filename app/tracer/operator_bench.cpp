#include "operator_bench.h"

namespace neartie::preload::tracer {

OperatorBench::OperatorBench(const Ggml& ggml, const SchedulerNotes& like)
    : m_ggml(ggml), m_scheduler(ggml.call<void*>("ggml_backend_sched_new", like.backends.data(),
                                                 static_cast<void*>(nullptr), static_cast<int>(like.backends.size()),
                                                 std::size_t{64}, false, like.offloadsOperators),
                                ggml.require<void(void*)>("ggml_backend_sched_free")),
      m_context(nullptr, ggml.require<void(void*)>("ggml_free")) {}

Tensor* OperatorBench::newTensorLike(const Tensor& model) const {
    auto* tensor = m_ggml.call<Tensor*>("ggml_new_tensor", m_context.get(), model.type, 4, model.ne.data());
    tensor->nb = model.nb;
    return tensor;
}

std::string OperatorBench::run(const Operator& given, void* backend) {
    void* scheduler = m_scheduler.get();
    m_ggml.call<void>("ggml_backend_sched_reset", scheduler);
    m_context.reset(m_ggml.call<void*>("ggml_init", ContextOptions{.size = std::size_t{1} << 20U}));
    m_node = newTensorLike(given.node);
    m_node->op = given.node.op;
    m_node->params = given.node.params;
    bool readsWeights = false;
    for (std::size_t slot = 0; slot < given.inputs.size(); ++slot) {
        const std::optional<Operand>& input = given.inputs[slot];
        if (!input)
            continue;
        Tensor* source = m_node->src[slot] = newTensorLike(input->tensor);
        if (input->weights != nullptr) {
            source->buffer = ownerOf(*input->weights).buffer;
            source->data = input->weights->data;
            source->extra = input->weights->extra;
            readsWeights = true;
        } else {
            m_ggml.call<void>("ggml_set_input", source);
            m_ggml.call<void>("ggml_backend_sched_set_tensor_backend", scheduler, source, backend);
        }
    }
    // The scheduler places an operator by its weights or, if it has none, beside its neighbours, which are not here.
    if ((!readsWeights || isOneOf(m_ggml.opOf(*m_node), {"ROPE", "FLASH_ATTN_EXT"})) &&
        m_ggml.call<bool>("ggml_backend_supports_op", backend, m_node))
        m_ggml.call<void>("ggml_backend_sched_set_tensor_backend", scheduler, m_node, backend);

    const auto sources = m_node->src;
    void* graph = m_ggml.call<void*>("ggml_new_graph_custom", m_context.get(), std::size_t{32}, false);
    m_ggml.call<void>("ggml_build_forward_expand", graph, m_node);
    if (!m_ggml.call<bool>("ggml_backend_sched_alloc_graph", scheduler, graph))
        throw Refusal("there was not enough memory to run it");
    for (std::size_t slot = 0; slot < given.inputs.size(); ++slot)
        if (const std::optional<Operand>& input = given.inputs[slot]; input && input->weights == nullptr)
            m_ggml.write(*sources[slot], 0, input->read(0, m_ggml.spanOf(input->tensor)));
    if (m_ggml.call<int>("ggml_backend_sched_graph_compute", scheduler, graph) != 0)
        throw Refusal("its backend failed to run it");
    return m_ggml.call<const char*>("ggml_backend_name",
                                    m_ggml.call<void*>("ggml_backend_sched_get_tensor_backend", scheduler, m_node));
}

std::vector<float> OperatorBench::result(std::span<const std::size_t> elements) const {
    std::vector<float> values;
    std::string room;
    for (std::size_t first = 0, last = 0; first < elements.size(); first = ++last) {
        while (last + 1 < elements.size() && elements[last + 1] == elements[last] + 1)
            ++last;
        const std::vector<float> run =
            floatsIn(m_ggml.read(*m_node, elements[first] * sizeof(float), (last - first + 1) * sizeof(float), room));
        values.insert(values.end(), run.begin(), run.end());
    }
    return values;
}

} // namespace neartie::preload::tracer

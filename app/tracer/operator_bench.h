#pragma once

#include "operand.h"
#include "scheduler_notes.h"

#include <memory>
#include <span>

namespace neartie::preload::tracer {

/// Runs single operators on the server's own backends. It has a scheduler like the server's, because which backend
/// gets a product depends on its rows too.
class OperatorBench {
public:
    OperatorBench(const Ggml& ggml, const SchedulerNotes& like);

    /// `backend` is where the server ran it. Gives the name of the backend that ran it now. Throws Refusal.
    std::string run(const Operator& given, void* backend);
    /// These elements of the last result, which are in ascending order.
    std::vector<float> result(std::span<const std::size_t> elements) const;

private:
    using Owned = std::unique_ptr<void, void (*)(void*)>;

    Tensor* newTensorLike(const Tensor& model) const;

    const Ggml& m_ggml;
    Owned m_scheduler, m_context;
    Tensor* m_node = nullptr;
};

} // namespace neartie::preload::tracer

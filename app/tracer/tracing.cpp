#include "tracing.h"

#include <cstdio>
#include <cstdlib>

namespace neartie::preload::tracer {
namespace {

Tracer::Task orderedTask() {
    const char* given = std::getenv("NEARTIE_TRACE_ONLY");
    const std::string_view only = given != nullptr ? given : "";
    return only == "steps" ? Tracer::Task::NoteSteps
           : only == "map" ? Tracer::Task::MapKernels
                           : Tracer::Task::HashRows;
}

} // namespace

Tracing::Tracing(const char* folder) : m_folder(folder), m_task(orderedTask()), m_gate(folder) {}

Tracing* Tracing::instance() {
    static Tracing* const only = [] {
        const char* folder = std::getenv("NEARTIE_TRACE");
        return folder != nullptr ? new Tracing(folder) : nullptr;
    }();
    return only;
}

TraceFile& Tracing::file() {
    return m_file ? *m_file : m_file.emplace(m_folder);
}

bool Tracing::attempt(const std::function<void()>& work) noexcept {
    try {
        if (!m_gaveUp)
            work();
    } catch (const Refusal& refusal) {
        m_gaveUp = true;
        file().refuse(refusal.what());
    } catch (const std::exception& failure) {
        m_gaveUp = true;
        static_cast<void>(std::fprintf(stderr, "Neartie's tracer failed: %s\n", failure.what()));
        file().refuse("the tracer could not follow this model's graph. Please report that to Neartie, with the model's "
                      "name and the server's version");
    }
    return !m_gaveUp;
}

const Ggml& Tracing::ggmlOf(Graph& graph) {
    if (!m_ggml)
        m_ggml.emplace().checkLayout(graph);
    return *m_ggml;
}

bool Tracing::beginStep(SchedulerNotes& scheduler, const Tracer::BackendOf& backendOf) {
    // Ollama before 0.30 does not tell its own, and this is its default.
    constexpr std::size_t UsualMicroBatch = 512;
    scheduler.microBatch = microBatch.value_or(UsualMicroBatch);
    bool traced = false;
    return attempt([&] {
               if (!m_tracer)
                   m_tracer.emplace(ggml(), m_task, m_folder, file());
               traced = m_tracer->beginStep(scheduler, m_gate.round(), backendOf);
           }) &&
           traced;
}

bool Tracing::beforeNode(const Tensor& node) {
    bool pauses = false;
    attempt([&] { pauses = m_tracer.value().beforeNode(node); });
    return pauses;
}

void Tracing::afterNode(const Tensor& node) {
    attempt([&] { m_tracer.value().afterNode(node); });
}

void Tracing::endStep() {
    attempt([&] { m_gate.pass(m_tracer.value().endStep()); });
}

void Tracing::beforeAdmission() {
    attempt([&] { m_gate.pass(0); });
}

} // namespace neartie::preload::tracer

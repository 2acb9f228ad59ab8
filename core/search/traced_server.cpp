#include "search/traced_server.h"

#include "hosts/launch_context.h"
#include "trace/trace_file.h"

#include <nlohmann/json.hpp>

namespace neartie {
namespace {

Arm withTracer(Arm arm, Tracer tracer) {
    if (tracer == Tracer::None)
        return arm;
    arm.env["NEARTIE_TRACE"] = "{fresh}";
    // If this is set, vLLM loads only the plugins that it names.
    if (Environment before = arm.ssh.empty() ? environmentWith(arm.env) : arm.env; before.contains("VLLM_PLUGINS"))
        arm.env["VLLM_PLUGINS"] =
            "neartie_tracer" + (before["VLLM_PLUGINS"].empty() ? "" : "," + before["VLLM_PLUGINS"]);
    return arm;
}

Preload preloadOf(Tracer tracer) {
    if (tracer == Tracer::None)
        return {};
    return tracer == Tracer::Ggml ? Preload{"LD_PRELOAD", "neartie-tracer.so"}
                                  : Preload{"PYTHONPATH", "neartie-tracer-python"};
}

} // namespace

TracedServer::TracedServer(const Study& study, const PlannedStart& start, Tracer tracer, RunObserver& observer,
                           const std::stop_token& stop)
    : m_start(start), m_tracer(tracer), m_arm(withTracer(study.arms[start.arm], tracer)), m_masker(study),
      m_observer(observer), m_stop(stop),
      m_server(study, m_arm, m_masker,
               {.log = [this](const std::string& line) { m_observer.logged(m_start.arm, line); },
                .queued =
                    [this](const std::string& reason) {
                        m_observer.serverChanged(m_start.arm, m_start.pass,
                                                 reason.empty() ? ServerState::Starting : ServerState::Queued, reason);
                    }},
               stop) {}

TracedServer::~TracedServer() {
    m_server.stop();
    m_observer.serverChanged(m_start.arm, m_start.pass, ServerState::Stopped, {});
}

void TracedServer::open() {
    m_observer.serverChanged(m_start.arm, m_start.pass, ServerState::Starting, {});
    Facts unused;
    m_server.open(unused, m_start.node, preloadOf(m_tracer));
    m_observer.serverChanged(m_start.arm, m_start.pass, ServerState::Ready, m_masker.mask(m_server.endpoint().root));
}

std::vector<Replay::Reply> TracedServer::send(const Replay& replay, int& label) {
    const auto labelRound = [&] {
        m_server.checkAlive();
        files().writeFresh("trace-round", std::to_string(label));
        return label++;
    };
    std::vector<Replay::Reply> answered = replay.send(m_server.endpoint(), labelRound, m_stop);
    m_server.checkAlive();
    return answered;
}

std::string TracedServer::trace() {
    std::string text = files().readFresh("trace");
    if (text.empty())
        throw Error(
            m_tracer == Tracer::Ggml
                ? "the server computed its answers without passing through the tracer. It may be linked statically, or run "
                  "in a container, or behind a script that clears LD_PRELOAD. Use a build with shared ggml libraries (-DBUILD_SHARED_LIBS=ON), started directly"
                : "vLLM did not load the tracer's plugin. It may run in a container, or ignore PYTHONPATH. Start it directly");
    // A refusal is always the last record.
    const std::string_view lastLine = std::string_view(text).substr(text.rfind('\n', text.size() - 2) + 1);
    if (const Json last = parseJsonOrNull(lastLine); last.contains("refused"))
        throw Error(textOf(last["refused"]));
    return text;
}

} // namespace neartie

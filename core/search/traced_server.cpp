#include "search/traced_server.h"

#include "hosts/launch_context.h"
#include "model/variations.h"
#include "trace/trace_file.h"

#include <nlohmann/json.hpp>

namespace neartie {
namespace {

Arm withTracer(Arm arm, const TracerOrders& orders) {
    if (orders.withoutFusion)
        arm = withSwitches(std::move(arm), switchesAgainstFusion());
    constexpr std::array Tasks{"", "steps", "map"};
    arm.env["NEARTIE_TRACE_ONLY"] = Tasks.at(static_cast<std::size_t>(orders.task));
    // A server that is mapping a kernel does not end when it is asked to.
    if (orders.task == TracerOrders::Task::MapKernels)
        arm = stoppingWithin(Seconds(2), std::move(arm));
    arm.env["NEARTIE_TRACE"] = "{fresh}";
    // If this is set, vLLM loads only the plugins that it names.
    if (Environment before = arm.ssh.empty() ? environmentWith(arm.env) : arm.env; before.contains("VLLM_PLUGINS"))
        arm.env["VLLM_PLUGINS"] =
            "neartie_tracer" + (before["VLLM_PLUGINS"].empty() ? "" : "," + before["VLLM_PLUGINS"]);
    return arm;
}

Preload preloadOf(Tracer tracer) {
    return tracer == Tracer::Ggml ? Preload{"LD_PRELOAD", "neartie-tracer.so"}
                                  : Preload{"PYTHONPATH", "neartie-tracer-python"};
}

} // namespace

TracedServer::TracedServer(const Study& study, const PlannedStart& start, const TracerOrders& orders,
                           RunObserver& observer, const std::stop_token& stop)
    : m_start(start), m_tracer(orders.tracer), m_nextLabel(orders.firstLabel),
      m_arm(withTracer(study.arms[start.arm], orders)), m_masker(study), m_observer(observer), m_stop(stop),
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

int TracedServer::labelRound() {
    checkAlive();
    files().writeFresh("trace-round", std::to_string(m_nextLabel));
    return m_nextLabel++;
}

void TracedServer::holdAt(std::size_t outputs) {
    files().writeFresh("trace-hold", fmt::format("{} {}\n", ++m_lastOrder, outputs));
}

bool TracedServer::isHeld() {
    return files().readFresh("trace-held") == fmt::format("{}\n", m_lastOrder);
}

std::vector<Replay::Reply> TracedServer::send(const Replay& replay, Joining joining, Seconds transit) {
    std::vector<Replay::Reply> answered = replay.send(*this, joining, transit, m_stop);
    checkAlive();
    return answered;
}

std::vector<std::string> TracedServer::traces() {
    std::vector<std::string> texts;
    for (std::string text = files().readFresh("trace"); !text.empty();
         text = files().readFresh(fmt::format("trace-{}", texts.size())))
        texts.push_back(std::move(text));
    if (texts.empty())
        throw Error(
            m_tracer == Tracer::Ggml
                ? "the server computed its answers without passing through the tracer. It may be linked statically, or run "
                  "in a container, or behind a script that clears LD_PRELOAD. Use a build with shared ggml libraries (-DBUILD_SHARED_LIBS=ON), started directly"
                : "vLLM did not load the tracer's plugin. It may run in a container, or ignore PYTHONPATH. Start it directly");
    for (const std::string_view text : texts)
        // A refusal is always the last record.
        if (const Json last = parseJsonOrNull(text.substr(text.rfind('\n', text.size() - 2) + 1));
            last.contains("refused"))
            throw Error(textOf(last["refused"]));
    return texts;
}

} // namespace neartie
